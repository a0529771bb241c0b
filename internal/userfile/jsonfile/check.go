package jsonfile

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth is checked before parsing, because the parser recurses without a bound.
const maxDepth = 1000

// tooDeep finds the first bracket beyond maxDepth.
func tooDeep(text string) (offset int, deep bool) {
	depth := 0
	for offset, token := range tokens(text) {
		switch token {
		case "[", "{":
			if depth++; depth > maxDepth {
				return offset, true
			}
		case "]", "}":
			depth--
		}
	}
	return 0, false
}

// tokens yields the brackets and comments that lie outside strings, with their offsets.
func tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); {
			n, wanted := nextToken(text[i:])
			if wanted && !yield(i, text[i:i+n]) {
				return
			}
			i += n
		}
	}
}

func nextToken(text string) (length int, wanted bool) {
	switch {
	case text[0] == '"':
		for length = 1; length < len(text) && text[length] != '"'; length++ {
			if text[length] == '\\' {
				length++
			}
		}
		return length + 1, false
	case strings.HasPrefix(text, "//"):
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment), true
	case strings.HasPrefix(text, "/*"):
		_, rest, _ := strings.Cut(text[2:], "*/")
		return len(text) - len(rest), true
	}
	return 1, strings.IndexByte("[]{}", text[0]) >= 0
}

// check refuses what a decoder would quietly misread: a repeated key, and text in another encoding.
func (f *File) check(v hujson.Value, path []string) error {
	switch value := v.Value.(type) {
	case hujson.Literal:
		if f.notUTF8 && bytes.ContainsRune(value, '\ufffd') {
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
			name := NameOf(member)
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
