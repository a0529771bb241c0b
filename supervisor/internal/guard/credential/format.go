package credential

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/userfile"
)

// flaw says what is wrong with a credential file, in words that follow its path. It never quotes
// the file, which is why no parser's error is passed on.
type flaw struct{ what, hint string }

// valueIn returns a file's whole text, or with a key one value of a JSON object or dotenv file.
func valueIn(data []byte, key string) (string, *flaw) {
	text := string(userfile.Text(data))
	// U+FFFD is what broken UTF-16 becomes.
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\ufffd") {
		return "", &flaw{"is not UTF-8 text", "Save it as UTF-8."}
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if key == "" {
		return strings.TrimSuffix(text, "\n"), nil
	}
	start := strings.TrimSpace(text)
	if strings.HasPrefix(start, "{") || strings.HasPrefix(start, "/") {
		return jsonValue(text, key)
	}
	value, problem := dotenvValue(text, key)
	if problem != nil && strings.HasPrefix(start, "```") && strings.Contains(start, `"`+key+`"`) {
		return "", &flaw{"starts with a Markdown code fence", "Remove the ``` lines."}
	}
	return value, problem
}

func missingKey(key string) *flaw {
	return &flaw{fmt.Sprintf("has no key %q", key), "Add it, as a top-level JSON key or a KEY=value line. Letter case counts."}
}

func jsonValue(text, key string) (string, *flaw) {
	root, err := hujson.Parse([]byte(text + "\n"))
	object, ok := root.Value.(*hujson.Object)
	if err != nil || !ok {
		return "", &flaw{"is not a valid JSON object", "Check its quotes, commas and backslashes."}
	}
	var found hujson.ValueTrimmed
	for _, member := range object.Members {
		if member.Name.Value.(hujson.Literal).String() != key {
			continue
		}
		if found != nil {
			return "", &flaw{fmt.Sprintf("has the key %q twice", key), "Keep one."}
		}
		found = member.Value.Value
	}
	switch {
	case found == nil:
		return "", missingKey(key)
	case found.Kind() == '"':
		return found.(hujson.Literal).String(), nil
	case found.Kind() == '0':
		return string(found.(hujson.Literal)), nil
	}
	return "", &flaw{fmt.Sprintf("has no string under %q", key), "Put the value in double quotes."}
}

// dotenvValue reads KEY=value lines, of which the last wins. Dotenv libraries expand $NAME and drop
// backslashes, which silently changes passwords. So a value that they would take from another is refused.
func dotenvValue(text, key string) (string, *flaw) {
	all, problem := dotenvValues(text)
	value, found := all[key]
	if problem != nil {
		return "", problem
	}
	if !found {
		return "", missingKey(key)
	}
	for _, name := range value.refersTo {
		if _, defined := all[name]; defined {
			return "", &flaw{
				fmt.Sprintf("gives %q by a reference to another of its names, and references are not expanded", key),
				`Use that name as the key, or write the value out. If the "$" is meant as it is, put the value in single quotes.`,
			}
		}
	}
	return value.text, nil
}

type dotenvEntry struct {
	text     string
	refersTo []string
}

// dotenvReference matches $NAME and ${NAME, unless they are escaped.
var dotenvReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\$\{?([A-Za-z_]\w*)`) })

func referencesIn(written string) (names []string) {
	for _, match := range dotenvReference().FindAllStringSubmatch(written, -1) {
		names = append(names, match[1])
	}
	return names
}

func dotenvValues(text string) (map[string]dotenvEntry, *flaw) {
	all := map[string]dotenvEntry{}
	for rest := text; rest != ""; {
		start := len(text) - len(rest)
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		name, after, assigns := strings.Cut(line, "=")
		words := strings.Fields(name)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		if !assigns || len(words) != 1 || words[0][0] == '#' {
			continue
		}
		written := strings.TrimLeft(after, " \t")
		if strings.IndexAny(written, "\"'`") != 0 {
			all[words[0]] = dotenvEntry{withoutComment(after), referencesIn(withoutComment(after))}
			continue
		}
		written = text[start+len(line)-len(written):]
		inner, tail, closed := unquote(written)
		written = written[:len(written)-len(tail)]
		tail, rest, _ = strings.Cut(tail, "\n")
		if tail = strings.TrimSpace(tail); !closed || tail != "" && tail[0] != '#' {
			return nil, &flaw{
				fmt.Sprintf("has unmatched quotes on line %d", 1+strings.Count(text[:start], "\n")),
				`Close the quote at the value's end; inside double quotes write \" and \\.`,
			}
		}
		if written[0] == '\'' {
			written = ""
		}
		all[words[0]] = dotenvEntry{inner, referencesIn(written)}
	}
	return all, nil
}

func withoutComment(value string) string {
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.Trim(value, " \t")
}

// unquote reads the quoted value that text starts with. Single quotes and backticks keep
// everything, and as in a shell, in double quotes a backslash is special only before " \ $ and `.
func unquote(text string) (value, rest string, closed bool) {
	var out strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == text[0]:
			return out.String(), text[i+1:], true
		case text[0] == '"' && text[i] == '\\' && i+1 < len(text) && strings.IndexByte("\"\\$`", text[i+1]) >= 0:
			i++
		}
		out.WriteByte(text[i])
	}
	return "", "", false
}
