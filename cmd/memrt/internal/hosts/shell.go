package hosts

import "strings"

// Quote returns a shell command that runs exactly these words.
func Quote(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@"
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Split undoes [Quote]. It returns nil for a command that does more than run one
// program on literal words, which is therefore the user's own.
func Split(command string) []string {
	var words []string
	var word strings.Builder
	var begun, quoted, escaped bool
	for _, r := range command + " " {
		switch {
		case escaped, quoted && r != '\'':
			word.WriteRune(r)
			escaped = false
		case r == '\'':
			quoted, begun = !quoted, true
		case r == '\\':
			escaped, begun = true, true
		case strings.ContainsRune("\"$`|&;<>()\n", r):
			return nil
		case r != ' ':
			word.WriteRune(r)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	if begun {
		return nil
	}
	return words
}
