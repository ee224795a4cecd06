package redact

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// format is a kind of credential that says what it is.
type format struct {
	// prefixes are parted by bars.
	prefixes string
	// least is the fewest bytes after the prefix.
	least int
	body  func(byte) bool
	// alone means that the prefix also occurs in words, so it must begin one.
	alone bool
}

func isCapital(c byte) bool { return isUpper(c) || isDigit(c) }
func isDotted(c byte) bool  { return isWord(c) || c == '.' }
func isBase64(c byte) bool  { return isDotted(c) || c == '+' || c == '/' || c == '=' || c == '~' }

// formats has no bare hex or base64: nothing tells those from hashes, unless a name does.
var formats = [...]format{
	{"Bearer |bearer ", 16, isBase64, true},
	// Clouds and hosting.
	{"AKIA", 16, isCapital, false},
	{"ASIA|ABIA|ACCA", 16, isCapital, true},
	{"ABSK|bedrock-api-key-|fm1a_|fm1r_|fm2_", 40, isBase64, true},
	{"AIza|AQVN|fo1_|HRKU-|tk-us-|sha256~|nfp_|rnd_|vcp_", 28, isWord, true},
	{"GOCSPX-", 20, isWord, false},
	{"ya29.", 20, isDotted, false},
	{"1//0", 40, isWord, true},
	{"LTAI", 16, isAlnum, true},
	{"AKID", 32, isAlnum, true},
	{"dop_v1_|doo_v1_|dor_v1_", 40, isAlnum, false},
	{"v1.0-", 160, isWord, true},
	{"tskey-", 20, isWord, true},
	// Code, packages and builds.
	{"ghp_|gho_|ghu_|ghs_|ghr_", 20, isAlnum, false},
	{"github_pat_|dckr_pat_|dckr_oat_|GR1348941", 20, isWord, false},
	{"glpat-", 20, isDotted, false},
	{"gldt-|glrt-|glcbt-|glptt-|glft-|glffct-|glimt-|glagent-|gloas-|glsoat-", 20, isDotted, true},
	{"npm_|rubygems_|CLOJARS_|pul-|ico-|bkua_|squ_|sqp_|sqa_|rdme_|pnu_", 30, isAlnum, true},
	{"pypi-AgE", 40, isWord, false},
	{"AKCp|cmVmd", 56, isAlnum, true},
	{"sgp_|CCIPAT_|PMAK-", 40, isWord, true},
	{"API-", 26, isCapital, true},
	// Models.
	{"sk-ant-|sk-proj-", 16, isWord, true},
	{"sk-", 20, isWord, true},
	{"hf_|api_org_|gsk_|xai-|pplx-|fw_", 24, isAlnum, true},
	{"r8_|nvapi-|tvly-|pcsk_|lsv2_|jina_|csk-|tgp_v1_", 30, isWord, true},
	{"fc-|sk_", 32, isHex, true},
	// Data, secrets and monitoring.
	{"dapi|sbp_|4b1d", 32, isAlnum, true},
	{"sb_secret_|pscale_tkn_|pscale_pw_|pscale_oauth_|hvs.|hvb.|hvr.|dp.pt.|dp.st.|dp.sa.|dp.ct.|dt0c01.|dnkey-", 24, isDotted, true},
	{"AGE-SECRET-KEY-", 40, isCapital, false},
	{"ops_eyJ|glc_|eyJrIjoi|sntrys_|ATATT|ATCTT|ZXlKaGJHY2lPaU", 32, isBase64, true},
	{"glsa_|sntryu_|NRAK-|NRII-|phx_", 27, isWord, true},
	{"memrt_", 40, isAlnum, false},
	// Payments and shops.
	{"sk_live_|rk_live_", 16, isAlnum, false},
	{"sk_test_|rk_test_|sk_prod_|rk_prod_|sm_aat_|sm_pat_|sm_sat_", 16, isAlnum, true},
	{"whsec_", 24, isBase64, false},
	{"shpat_|shpca_|shppa_|shpss_", 32, isAlnum, false},
	{"sq0atp-|sq0csp-|FLWSECK-|FLWSECK_TEST-|duffel_live_|duffel_test_|shippo_live_|shippo_test_|access-sandbox-|access-development-|access-production-", 22, isWord, true},
	{"EAAA|EAAB|EAAC|EAAG|EAAM|EZAK|EZTK", 54, isWord, true},
	// Messages and documents.
	{"xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxo-|xoxc-|xoxe-", 10, isWord, false},
	{"xoxd-|xoxe.", 40, isBase64, true},
	{"xapp-", 20, isWord, true},
	{"SG.|tfp_", 40, isDotted, true},
	{"sl.", 130, isDotted, true},
	{"SK|key-", 32, isHex, true},
	{"xkeysib-|xsmtpsib-|fio-u-|figd_|pat-na1-|pat-eu1-|s-s4t2ud-|s-s4t2af-|CFPAT-", 36, isWord, true},
	{"lin_api_", 30, isAlnum, false},
	{"lin_oauth_|ntn_|p8e-", 32, isAlnum, true},
}

type prefixed struct {
	prefix string
	*format
}

// prefixIndex finds the formats that could begin at a byte.
type prefixIndex struct {
	opens       [utf8.RuneSelf][256]bool
	byFirstByte [utf8.RuneSelf][]prefixed
}

// prefixes is built on first use, since a hook may have no text to read.
var prefixes = sync.OnceValue(func() *prefixIndex {
	index := new(prefixIndex)
	for i := range formats {
		for prefix := range strings.SplitSeq(formats[i].prefixes, "|") {
			index.opens[prefix[0]][prefix[1]] = true
			index.byFirstByte[prefix[0]] = append(index.byFirstByte[prefix[0]], prefixed{prefix, &formats[i]})
		}
	}
	return index
})

func (x *prefixIndex) at(text string, i int) []prefixed {
	if i+1 == len(text) || !x.opens[text[i]][text[i+1]] {
		return nil
	}
	return x.byFirstByte[text[i]]
}

// token finds a credential that begins at i.
func (x *prefixIndex) token(text string, i int) (start, end int) {
	if text[i] == 'e' {
		if start, end = webToken(text, i); end > start {
			return start, end
		}
	}
	for _, f := range x.at(text, i) {
		if !strings.HasPrefix(text[i:], f.prefix) || f.alone && !beginsWord(text, i) {
			continue
		}
		from := i + len(f.prefix)
		body := ahead(text, from)
		body = body[:run(body, f.body)]
		if len(body) < f.least || f.alone && isPhrase(body) || isDigit(text[i]) && !hasBothCases(body) {
			continue
		}
		if strings.HasSuffix(f.prefix, " ") {
			i = from
		}
		return i, from + len(strings.TrimRight(text[from:from+run(text[from:], f.body)], "."))
	}
	if i == 0 || !isDotted(text[i-1]) {
		return shaped(text, i)
	}
	return 0, 0
}

// isPhrase tells "sk-learn-compatible-estimator" from a key, which has a digit,
// or a run that is longer than a word.
func isPhrase(body string) bool {
	const longestWord = 16
	for rest := body; rest != ""; {
		n := run(rest, isAlnum)
		if n >= longestWord || n > 3 && has(rest[:n], isDigit) {
			return false
		}
		rest = rest[min(len(rest), n+1):]
	}
	return true
}

// beginsWord sees through what often comes just before a word in a tool's
// output: an escaped line break, a percent escape and a terminal's colour.
func beginsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) || i >= 2 && text[i-2] == '\\' || i >= 3 && text[i-3] == '%' ||
		text[i-1] == 'm' && strings.Contains(text[max(0, i-12):i], "\x1b[")
}

// webToken finds a JWT or a JWE: JSON in base64, and more parts after dots.
func webToken(text string, i int) (start, end int) {
	const leastHeaderBytes, leastRestBytes = 10, 8
	if !strings.HasPrefix(text[i:], "eyJ") || i > 0 && isWord(text[i-1]) && (!isAlnum(text[i-1]) || !beginsWord(text, i)) && !gluedOnce(text, i) {
		return 0, 0
	}
	header := i + run(text[i:], isWord)
	if header-i < leastHeaderBytes || !strings.HasPrefix(text[header:], ".") {
		return 0, 0
	}
	if rest := ahead(text, header+1); run(rest, isDotted) < leastRestBytes || !strings.HasPrefix(rest, "ey") && strings.Count(rest[:run(rest, isDotted)], ".") < 1 {
		return 0, 0
	}
	return i, i + len(strings.TrimRight(text[i:i+run(text[i:], isDotted)], "."))
}

// gluedOnce reports whether i follows a short label such as "session_". Only a
// few places in a word can, so the word is not read again and again.
func gluedOnce(text string, i int) bool {
	const maxLabelBytes = 32
	return !isAlnum(text[i-1]) && (i <= maxLabelBytes || run(text[i-maxLabelBytes:i], isWord) < maxLabelBytes)
}
