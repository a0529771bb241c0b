package jsonfile

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth is checked before parsing, because the parser recurses without a bound.
const maxDepth = 1000

// tooDeep finds the first bracket beyond maxDepth, outside strings and comments.
func tooDeep(text string) (offset int, deep bool) {
	skipTo := func(from int, end string) int {
		if n := strings.Index(text[from:], end); n >= 0 {
			return from + n + len(end) - 1
		}
		return len(text)
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '[' || c == '{':
			if depth++; depth > maxDepth {
				return i, true
			}
		case c == ']' || c == '}':
			depth--
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case strings.HasPrefix(text[i:], "//"):
			i = skipTo(i+2, "\n")
		case strings.HasPrefix(text[i:], "/*"):
			i = skipTo(i+2, "*/")
		}
	}
	return 0, false
}

// check refuses what a decoder would quietly misread: a repeated key, and text in another encoding.
func (f *File) check(v hujson.Value, path []string) error {
	switch value := v.Value.(type) {
	case hujson.Literal:
		if f.lossy && bytes.ContainsRune(value, '\ufffd') {
			return f.errorAt(v.StartOffset, strings.Join(path, "."), "This is not UTF-8 text.").WithHint("Save the file as UTF-8.")
		}
	case *hujson.Array:
		for i, element := range value.Elements {
			if err := f.check(element, append(path, strconv.Itoa(i))); err != nil {
				return err
			}
		}
	case *hujson.Object:
		seen := map[string]bool{}
		for _, member := range value.Members {
			name := member.Name.Value.(hujson.Literal).String()
			if seen[name] {
				return f.errorAt(member.Name.StartOffset, strings.Join(append(path, name), "."), "This key is given twice.").WithHint("Keep one.")
			}
			seen[name] = true
			for _, part := range []hujson.Value{member.Name, member.Value} {
				if err := f.check(part, append(path, name)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
