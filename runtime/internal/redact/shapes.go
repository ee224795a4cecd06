package redact

import "strings"

// shaped finds a key at i that is known by its parts, and not by a listed prefix.
func shaped(text string, i int) (start, end int) {
	const leastBytes = 28
	if i+leastBytes > len(text) || text[i+leastBytes-1] <= ' ' {
		return 0, 0
	}
	word := ahead(text, i)
	word = strings.TrimRight(word[:run(word, func(c byte) bool { return isDotted(c) || c == '~' })], ".")
	if len(word) < leastBytes || !hasSignature(word) && !hasKeyParts(word) && !hasKeyPrefix(word) {
		return 0, 0
	}
	return i, i + len(word)
}

// hasSignature knows the keys that have their issuer's mark inside.
func hasSignature(word string) bool {
	key, centre, _ := strings.Cut(word, "-us")
	switch {
	case len(key) == 32 && isHash(key) && centre != "" && run(centre, isDigit) == len(centre): // Mailchimp
		return true
	case strings.HasPrefix(word, "A3-"): // 1Password
		return isShouted(word) && strings.Count(word, "-") >= 5
	}
	// Microsoft Entra, Azure, Terraform, MaxMind and Resend.
	return (word[4:6] == "Q~" || strings.Contains(word, "JQQJ99") || strings.Contains(word, ".atlasv1.") || strings.HasSuffix(word, "_mmk") ||
		strings.HasPrefix(word, "re_") && word[11] == '_') && looksRandom(word)
}

// hasKeyParts knows the keys that have dots at set places.
func hasKeyParts(word string) bool {
	first, rest, _ := strings.Cut(word, ".")
	second, third, _ := strings.Cut(rest, ".")
	switch {
	case len(first) == 17 && strings.HasPrefix(first, "pat"): // Airtable
		return len(rest) == 64 && isHash(rest)
	case first == "pat" || first == "sat": // Harness
		return len(second) == 22 && looksRandom(third)
	case len(first) == 32 && isHash(first): // Zhipu
		return len(rest) == 16 && hasBothCases(rest) && looksRandom(rest)
	}
	// A Discord bot.
	return len(first) >= 23 && len(first) <= 28 && strings.IndexByte("MNO", first[0]) >= 0 && len(second) == 6 && len(third) >= 27 && looksRandom(third)
}

// hasKeyPrefix knows a key of any issuer that follows the custom of acme_live_… or acme_sk_….
func hasKeyPrefix(word string) bool {
	const mostParts, leastBodyBytes = 3, 24
	if hasAnyPrefix(word, "pk_", "pk-", "cs_") { // Stripe's publishable keys and checkout sessions.
		return false
	}
	for range mostParts {
		part := word[:run(word, func(c byte) bool { return isLower(c) || isDigit(c) })]
		if !hasAnyPrefix(word[len(part):], "_", "-") {
			return false
		}
		word = word[len(part)+1:]
		switch part {
		case "sk", "ak", "key", "apikey", "api", "pat", "tok", "token", "secret", "live", "prod":
			if len(word) >= leastBodyBytes && hasBothCases(word) && !strings.Contains(word, ".") && looksRandom(word) {
				return true
			}
		}
	}
	return false
}
