package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// topic is what a telling word announces.
type topic int

const (
	// anyKey may as well be a cache's or a table's.
	anyKey topic = iota + 1
	// login comes before a user's name and then a password.
	login
	credential
	password
)

// tellingWords are in lower case. A star stands for the rest of a compound or an
// inflection. Scripts that run words together need none.
var tellingWords = [...]string{
	anyKey: "key|keys|*schlüssel|clé|clef|chave|chiave|*sleutel|ключ*|klucz*|anahtar*|kunci|khóa|khoá|*nyckel|κλειδί|" +
		"キー|鍵|키는|키가|키를|키:|مفتاح|کلید|מפתח|कुंजी|คีย์",
	login: "login|logins|log in|logon|sign in|sign-in|creds|account|user|username|admin|root|ssh|zugang*|anmeld*|benutzer*|identifiant*|compte|" +
		"usuario|usuário|cuenta|conta|acceso|acesso|utente|accesso|inlog*|логин*|логін*|доступ*|учётк*|учетк*|giriş*|akun|tài khoản|" +
		"账号|帐号|账户|帳號|帳戶|登录|登入|用户|ログイン|アカウント|로그인|계정|حساب|लॉगिन",
	credential: "api key|api keys|api-key|api_key|apikey|access key|secret key|private key|license key|licence key|signing key|encryption key|master key|" +
		"token|tokens|secret|secrets|credential|credentials|api-schlüssel|api-token|*zugangstoken|zugriffstoken|geheimnis|clé api|clé d'api|clé secrète|jeton|" +
		"secreto|credenciales|segredo|credenciais|chave de api|chave da api|chiave api|segreto|credenziali|api-ключ*|api ключ*|ключ api|токен*|секрет*|api anahtar*|" +
		"密钥|秘钥|密鑰|金鑰|令牌|權杖|私钥|凭证|凭据|apiキー|api キー|アクセスキー|秘密鍵|トークン|シークレット|api 키|api키|토큰|시크릿|비밀 키|비밀키|인증키|" +
		"رمز الوصول|توكن|توکن|टोकन|טוקן|โทเค็น",
	password: "*password|passwords|passwd|passphrase|passcode|pass|pwd|pw|pin|pin code|*passwort|*kennwort|mot de passe|mdp|contraseña|contrasena|clave|senha|" +
		"palavra-passe|parola d'ordine|*wachtwoord|*lösenord*|*passord*|adgangskode*|salasana*|hasło|hasła|haslo|heslo|jelsz*|şifre*|parolası|parolam|kata sandi*|" +
		"mật khẩu|пароль|пароля|пароли|паролем|пин-код|κωδικός|密码|密碼|口令|パスワード|パスフレーズ|暗証番号|비밀번호|비번|패스워드|암호|" +
		"كلمة المرور|كلمة مرور|كلمة السر|رمز عبور|گذرواژه|סיסמה|סיסמא|पासवर्ड|পাসওয়ার্ড|รหัสผ่าน",
}

// role is what a word between a telling word and a value does.
type role int

const (
	// links joins them, as "is" does.
	links role = iota + 1
	// qualifies says whose or which secret it is, as "for" does.
	qualifies
	// diverts shows that the value is something else, as "hash" does.
	diverts
)

var roleWords = [...]string{
	links: "is are was be now still just ist sind lautet war jetzt est sont es son era é são è sono är er to это є jest je adalah là είναι هي هو הוא היא है " +
		"是 为 為 成 は が を 는 은 가 이 를 을 คือ",
	qualifies: "for of on at in from für von vom des der zum zur auf pour du de del para da do dos per di della voor van för till для от к до dla untuk của cho " +
		"changed set reset rotated updated we i you",
	diverts: "hash hashed hashes commit sha digest checksum fingerprint id ids uuid name named called file version algorithm public pub publishable manager policy field column " +
		"cache primary foreign partition sort idempotency dedup routing shard lookup map row object s3 redis gpg host page next continuation " +
		"test tests length ticket issue branch request trace öffentliche öffentlicher publique pública pubblica хеш хэш коммит коммите публичный открытый " +
		"哈希 散列 提交 算法 指纹 缓存 长度 ハッシュ コミット 公開 キャッシュ 해시 커밋 공개 캐시",
}

type tellingWord struct {
	text                string
	topic               topic
	inCompound, inflect bool
}

// vocabulary is built on first use, since a hook may have no text to read.
var vocabulary = sync.OnceValue(func() (v *lexicon) {
	v = &lexicon{telling: map[[3]byte][]tellingWord{}, roles: map[string]role{}}
	for t, list := range tellingWords {
		for word := range strings.SplitSeq(list, "|") {
			w := tellingWord{strings.Trim(word, "*"), topic(t), strings.HasPrefix(word, "*"), strings.HasSuffix(word, "*")}
			if w.text != "" {
				v.telling[headOf(w.text)] = append(v.telling[headOf(w.text)], w)
				v.opens[w.text[0]][w.text[1]/64] |= 1 << (w.text[1] % 64)
			}
		}
	}
	for _, words := range v.telling {
		slices.SortFunc(words, func(a, b tellingWord) int { return len(b.text) - len(a.text) })
	}
	for r, list := range roleWords {
		for word := range strings.FieldsSeq(list) {
			v.roles[word] = role(r)
		}
	}
	return v
})

type lexicon struct {
	// opens has a bit for the first two bytes of each word.
	opens [256][4]uint64
	// telling holds the words by their heads, the longest first.
	telling map[[3]byte][]tellingWord
	roles   map[string]role
}

func headOf(text string) [3]byte {
	if strings.HasPrefix(text, "pw") || len(text) < 3 {
		return [3]byte{text[0], text[1]}
	}
	return [3]byte{text[0], text[1], text[2]}
}

// tellingAt returns the topic and the end of a telling word at i in a folded text.
func (v *lexicon) tellingAt(folded string, i int) (_ topic, end int) {
	if i+1 >= len(folded) || v.opens[folded[i]][folded[i+1]/64]&(1<<(folded[i+1]%64)) == 0 {
		return 0, 0
	}
	for _, w := range v.telling[headOf(folded[i:])] {
		if !strings.HasPrefix(folded[i:], w.text) {
			continue
		}
		end = i + len(w.text)
		if last, _ := utf8.DecodeLastRuneInString(w.text); isUnspaced(last) || last == ':' {
			return w.topic, end - strings.Count(w.text, ":")
		}
		if w.inflect {
			rest := folded[end:min(len(folded), end+maxNameBytes)]
			end += len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsLetter))
		}
		before, _ := utf8.DecodeLastRuneInString(folded[:i])
		after, _ := utf8.DecodeRuneInString(folded[end:])
		if !continuesName(after) && (w.inCompound || !continuesName(before) || before == '_' && w.topic == credential) {
			return w.topic, end
		}
	}
	return 0, 0
}

func continuesName(r rune) bool {
	return r == '_' || r == '-' || !isUnspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// roleOf judges a folded word. A run of Chinese or the like is several words, so
// there a part of it decides.
func (v *lexicon) roleOf(word string) role {
	last, size := utf8.DecodeLastRuneInString(word)
	if r := v.roles[word]; r != 0 || !isUnspaced(last) {
		return r
	}
	for diverting := range strings.FieldsSeq(roleWords[diverts]) {
		if strings.Contains(word, diverting) {
			return diverts
		}
	}
	if strings.HasSuffix(word, "คือ") {
		return links
	}
	return v.roles[word[len(word)-size:]]
}

// namesPassword reports whether a name ends in another language's word for a password.
func namesPassword(name string) bool {
	const leastBytes = len("senha")
	if len(name) < leastBytes {
		return false
	}
	v, folded := vocabulary(), fold(strings.ReplaceAll(name, "_", " "))
	for i := range len(folded) - leastBytes + 1 {
		// A "clave" is also the key of any map.
		if t, end := v.tellingAt(folded, i); t == password && end == len(folded) && folded[i:] != "clave" && folded[i:] != "passwords" {
			return true
		}
	}
	return false
}

// fold lowers the letters that keep their length, so that places stay the same.
func fold(text string) string {
	folded := []byte(text)
	for i, r := range text {
		if r < utf8.RuneSelf && isUpper(byte(r)) {
			folded[i] |= 0x20
		} else if r >= utf8.RuneSelf && !isUnspaced(r) && utf8.RuneLen(unicode.ToLower(r)) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], unicode.ToLower(r))
		}
	}
	return string(folded)
}
