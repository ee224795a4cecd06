package redact

import "strings"

// secrecy is what a name says of its value.
type secrecy int

const (
	plain secrecy = iota
	// possible names, such as "mapsKey", mostly name other things. Only a random value is a secret.
	possible
	// likely names, such as "token", also serve lexers and caches. The value decides.
	likely
	certain
)

const maxNameBytes = 64

// secrecyOf judges a name by its last words, so "password_file" and "max_tokens" are plain.
func secrecyOf(name string) secrecy {
	name = strings.TrimRight(name[max(0, len(name)-maxNameBytes):], "0123456789_")
	if at := strings.LastIndexByte(name, '_'); at > 0 && isQualifier(name[at+1:]) {
		name = name[:at]
	}
	joined := strings.Map(func(r rune) rune {
		if r < 128 && isLetter(byte(r)) {
			return r | 0x20
		}
		return -1
	}, name)
	ends := func(suffixes ...string) bool { return hasAnySuffix(joined, suffixes...) }
	last := strings.ToLower(name[strings.LastIndexAny(name, "_-.")+1:])
	switch compound := len(last) < len(name); {
	case ends("password", "passwd", "passphrase", "secret", "secretstring", "secretvalue", "secretkey", "secretkeybase",
		"apikey", "accesskey", "privatekey", "accountkey", "signingkey", "encryptionkey", "masterkey", "licensekey", "clientkeydata", "authorization",
		"accesstoken", "authtoken", "apitoken", "refreshtoken", "sessiontoken", "bearertoken"),
		compound && (last == "pass" || last == "pwd" || last == "pw"),
		compound && last == "token" && isShouted(name):
		return certain
	case ends("pagetoken", "nexttoken", "continuationtoken", "publickey"):
		return plain
	case ends("token", "credential", "credentials", "cookie", "subscriptionkey"), last == "auth", last == "sig", last == "pwd" && !isShouted(name),
		compound && (last == "key" || last == "salt" || last == "pat") && isShouted(name):
		return likely
	case namesPassword(name):
		return certain
	case ends("key") && isOwnedKey(joined):
		return possible
	}
	return plain
}

// isOwnedKey tells "mapskey" from "key" and "cachekey".
func isOwnedKey(joined string) bool {
	owner := strings.TrimSuffix(joined, "key")
	for i := range len(owner) {
		if vocabulary().roles[owner[i:]] == diverts {
			return false
		}
	}
	return owner != ""
}

// vaultOf returns what the name of a collection says of its members, whatever they are called.
func vaultOf(name string) secrecy {
	singular, plural := strings.CutSuffix(strings.ToLower(name[max(0, len(name)-maxNameBytes):]), "s")
	switch {
	case name == "stringData": // Of a Secret in Kubernetes.
		return certain
	case plural && strings.HasSuffix(singular, "authorization"): // More often payments than headers.
		return likely
	case plural && !strings.HasSuffix(singular, "s") && secrecyOf(singular) > possible:
		return secrecyOf(singular)
	}
	return plain
}

// optionOf returns what a word of a command, such as --password, says of the next.
func optionOf(word string) secrecy {
	if len(word) > maxNameBytes || !strings.HasPrefix(word, "--") || strings.HasPrefix(word, "--no-") || run(word, isWord) < len(word) {
		return plain
	}
	return secrecyOf(word[2:])
}

// isLabel reports whether a member of this name says what the "value" beside it is.
func isLabel(name string) bool {
	return strings.EqualFold(name, "name") || strings.EqualFold(name, "key")
}

// isQualifier reports whether a variable's last word only says which of several it is.
func isQualifier(word string) bool {
	switch word {
	case "PROD", "PRODUCTION", "STAGING", "STAGE", "DEV", "DEVELOPMENT", "TEST", "QA", "LIVE", "LOCAL", "OLD", "NEW", "BACKUP", "BASE", "B", "V", "VALUE":
		return true // The digits of BASE64, B64 and V2 are gone by now.
	}
	return false
}

// isShouted reports whether a name is written like an environment variable's.
func isShouted(name string) bool { return !has(name, isLower) }

// hides reports whether a literal value under such a name is a secret.
func (s secrecy) hides(value string) bool {
	const leastRandomBytes = 8
	if s == plain || isPlaceholder(value) {
		return false
	} else if s == possible {
		return hasBothCases(value) && looksRandom(strings.TrimRight(value, ",;")) && !strings.Contains(value, "/")
	}
	return s == certain || len(value) >= leastRandomBytes && value[0] != '/' && !strings.Contains(value, "://") && !isPhrase(value)
}

// isPlaceholder reports whether a value only points at a secret, or says that there is none.
func isPlaceholder(value string) bool {
	switch strings.ToLower(value[:min(len(value), maxNameBytes)]) {
	case "", "true", "false", "null", "nil", "none", "undefined", "yes", "no", "%s", "%q", "%v", "%w", "%s:%s", "basic %s", "bearer %s",
		"bearer", "basic", "required", "optional":
		return true
	}
	for _, opening := range []string{"${", "$(", "{{", Mark, PrivateMark, "Bearer " + Mark, "Bearer $", "Bearer {", "Bearer <"} {
		if strings.HasPrefix(value, opening) {
			return true
		}
	}
	first, last := value[0], value[len(value)-1]
	return first == '$' && run(value[1:], func(c byte) bool { return isCapital(c) || c == '_' }) == len(value)-1 ||
		first == '<' && last == '>' || first == '{' && last == '}' || strings.Trim(value, "*.…") == ""
}

// isTypeName reports whether a word after a colon is a declaration's type.
func isTypeName(word string) bool {
	switch word {
	case "string", "String", "str", "bytes", "bool", "boolean", "number", "int", "any", "text", "object", "SecretStr", "write", "read":
		return true
	}
	return false
}
