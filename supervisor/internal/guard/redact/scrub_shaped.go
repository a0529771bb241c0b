package redact

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	minRandomCharacters = 28
	// minWordyBearer is the length from which a Bearer value without digits is no longer a word.
	minWordyBearer = 16
)

// shape is a kind of secret that its own form gives away.
type shape struct {
	// One of the clues is in every match, in lower case, which saves running the pattern on most text.
	clues []string
	// pattern's last group is what to hide.
	pattern *regexp.Regexp
	// confirm, if set, judges the first group.
	confirm func(string) bool
}

var shapes = sync.OnceValue(func() []shape {
	sensitive := func(key string) bool { return classify(key) != plainKey }
	return []shape{
		{[]string{"bearer"}, regexp.MustCompile(`(?i)\bbearer(?: +|%20|\+)([\w.~+/%-]*[\w~+/-]=*)`), func(value string) bool {
			return len(value) >= minWordyBearer || strings.ContainsFunc(value[1:], func(r rune) bool { return !isLower(r) })
		}},
		{[]string{"basic"}, regexp.MustCompile(`(?i)\bbasic(?: +|%20)([a-z0-9+/]{4,}=*)`), func(value string) bool {
			decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
			return err == nil && utf8.Valid(decoded) && slices.Contains(decoded, ':')
		}},
		{[]string{"eyj"}, regexp.MustCompile(`(eyJ[\w-]{6,}(?:\.[\w-]*){1,3}\.?[\w-]+)`), nil},
		{[]string{"k_", "k-", "gh", "github_pat_", "glpat-", "xox", "akia", "asia", "aiza", "ya29.", "npm_", "hf_", "whsec_"}, regexp.MustCompile(
			`\b((?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|whsec_|ya29\.)[\w-]{10,}|` +
				`sk-(?:ant-|proj-)[\w-]{10,}|(?:sk-|npm_|hf_)[A-Za-z0-9]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,})`), nil},
		{[]string{"private key"}, regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)`), nil},
		{[]string{"@"}, regexp.MustCompile(`:\\*/\\*/([^\s/?#"'<>\\]+)@`), nil},
		// Elsewhere hex is a digest or an id, but these parameters carry API keys and OAuth codes.
		{[]string{"key=", "code=", "appid="}, regexp.MustCompile(`[?&](?:key|code|appid)=([\da-f]{20,})`), nil},
		// A multipart field, and an input or meta element.
		{[]string{"name="}, regexp.MustCompile(`name=\\*"([^"\\\s]{1,64})\\*"(?:\r?\n\r?\n|(?:\\+[rn]){2,4})([^\r\n\\]+)`), sensitive},
		{[]string{"name="}, regexp.MustCompile(`name=\\*["']([^"'\\\s]{1,64})\\*["'][^<>]{0,80}?\b(?:value|content)=\\*["']([^"'\\]+)`),
			sensitive},
	}
})

func shapedSpans(text string) []span {
	var spans []span
	lower := strings.ToLower(text)
	for _, s := range shapes() {
		if !slices.ContainsFunc(s.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
			continue
		}
		for _, m := range s.pattern.FindAllStringSubmatchIndex(text, -1) {
			if s.confirm == nil || s.confirm(text[m[2]:m[3]]) {
				spans = append(spans, hidden(m[len(m)-2], m[len(m)-1]))
			}
		}
	}
	return spans
}

// randomSpans finds long strings that look made by a random generator, other than ids, digests and file names.
func randomSpans(text string) []span {
	var spans []span
	for start := 0; start < len(text); {
		end := runEnd(text, start, isBase64)
		run := text[start:end]
		switch {
		case len(run) < minRandomCharacters || hasAssetExtension(text[end:]) || isDigest(run) || hasPublicKey(text, start):
		case isStandardBase64(run) && byteAt(text, start-1) != '.' && byteAt(text, start-1) != ':' && isRandom(run):
			spans = append(spans, hidden(start, runEnd(text, end, oneOf("="))))
		default:
			at := start
			for part := range strings.SplitSeq(run, "/") {
				if isRandom(part) {
					spans = append(spans, hidden(at, runEnd(text, at+len(part), oneOf("="))))
				}
				at += len(part) + 1
			}
		}
		start = end + 1
	}
	return spans
}

func isDigest(run string) bool {
	algorithm, _, _ := strings.Cut(run, "-")
	return algorithm == "sha256" || algorithm == "sha384" || algorithm == "sha512"
}

// hasPublicKey reports whether the value that starts there is given as an id, a digest or a cursor.
func hasPublicKey(text string, start int) bool {
	before := strings.TrimRight(text[:start], `"'\ `)
	if !strings.HasSuffix(before, "=") && !strings.HasSuffix(before, ":") {
		return false
	}
	key, _ := keyBefore(text, len(before)-1)
	return isPublicKey(key)
}

func hasAssetExtension(rest string) bool {
	if !strings.HasPrefix(rest, ".") {
		return false
	}
	return slices.Contains([]string{
		"js", "mjs", "cjs", "jsx", "ts", "tsx", "css", "map", "json", "html", "wasm", "min", "chunk", "bundle", "hot", "module",
		"png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "woff", "woff2", "ttf", "otf", "mp4", "webm", "pdf",
	}, rest[1:runEnd(rest, 1, isAlnum)])
}

// isStandardBase64 tells base64 that holds slashes from a path, which has words and few capitals.
func isStandardBase64(run string) bool {
	for part := range strings.SplitSeq(run, "/") {
		if len(part) >= 5 && runEnd(part, 0, isLower) == len(part) {
			return false
		}
	}
	capitals := 0
	for _, r := range run {
		if isUpper(r) {
			capitals++
		}
	}
	return capitals*5 >= len(run) && !strings.ContainsAny(run, "-_")
}

// isRandom goes by how often the kind of character changes, and how little of the text forms words.
func isRandom(text string) bool {
	text = withoutUUIDs(text)
	if len(withoutHex(text)) < minRandomCharacters {
		return false
	}
	changes, numbers, inWords := 0, 0, 0
	for i := 0; i < len(text); {
		char := rune(text[i])
		end := i + 1
		switch {
		case isDigit(char):
			end = runEnd(text, i, isDigit)
			numbers++
		case isUpper(char) && isUpper(byteAt(text, end)):
			end = runEnd(text, i, isUpper)
		case isAlnum(char):
			end = runEnd(text, end, isLower)
		}
		if !isAlnum(char) || end-i >= 3 && strings.ContainsAny(text[i:end], "aeiouyAEIOUY") {
			inWords += end - i
		}
		if isAlnum(char) && isAlnum(byteAt(text, end)) {
			changes++
		}
		i = end
	}
	identifier := numbers <= 1 && inWords*2 >= len(text) || numbers <= 3 && inWords*3 >= len(text)*2
	return changes*7 >= len(text) && !identifier
}

// withoutHex leaves out the parts that are all hex, as in a trace's id or "build-" and a commit.
func withoutHex(text string) string {
	parts := strings.FieldsFunc(text, oneOf("-_"))
	hex := slices.DeleteFunc(parts, func(part string) bool { return len(part) < minStrongCharacters || runEnd(part, 0, isHex) < len(part) })
	for _, part := range hex {
		text = strings.Replace(text, part, "", 1)
	}
	return text
}

func withoutUUIDs(text string) string {
	const layout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		n := 0
		for n < len(layout) && (layout[n] == 'x' && isHex(byteAt(text, i+n)) || layout[n] == '-' && byteAt(text, i+n) == '-') {
			n++
		}
		if n == len(layout) {
			i += n - 1
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}
