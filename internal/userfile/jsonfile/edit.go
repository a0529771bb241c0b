package jsonfile

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/fault"
)

const indentStep = "  "

// Bytes is the file's text in UTF-8, with the line endings that it was saved with.
func (f *File) Bytes() []byte {
	if f.crlf {
		return []byte(strings.ReplaceAll(f.Text, "\n", "\r\n"))
	}
	return []byte(f.Text)
}

// Get returns the standard JSON of the value that the keys lead to, or nil.
func (f *File) Get(keys ...string) []byte {
	holder, i, _ := f.reach(keys)
	if i < 0 {
		return nil
	}
	value := holder.Value.(*hujson.Object).Members[i].Value.Clone()
	value.Minimize()
	return value.Pack()
}

// With returns the file with value, which is JSON, at the keys, making the objects that are missing.
// All else stays as it was typed. Comments inside a value that is replaced move above its key.
func (f *File) With(keys []string, value string) (*File, error) {
	holder, i, depth := f.reach(keys)
	object, ok := holder.Value.(*hujson.Object)
	switch {
	case !ok:
		return nil, f.errorAt(holder.StartOffset, strings.Join(keys[:depth], "."), "This must be an object.").WithHint("Correct it by hand.")
	case i < 0:
		return f.splice(f.insertion(holder, keys[depth:], value)...)
	}
	member := object.Members[i]
	return f.splice(
		cut{member.Name.StartOffset, member.Name.StartOffset, f.commentsIn(member.Value.StartOffset, member.Value.EndOffset, member)},
		cut{member.Value.StartOffset, member.Value.EndOffset, value})
}

// Without returns the file without the member that the keys lead to, if it has one. Comments stay.
func (f *File) Without(keys ...string) (*File, error) {
	holder, i, _ := f.reach(keys)
	if i < 0 {
		return f, nil
	}
	members := holder.Value.(*hujson.Object).Members
	member := members[i]
	var cuts []cut
	whole := cut{from: member.Name.StartOffset, to: member.Value.EndOffset}
	if i < len(members)-1 || member.Value.AfterExtra != nil {
		whole.to = commaAfter(member) + 1
	} else if i > 0 {
		cuts = append(cuts, cut{commaAfter(members[i-1]), commaAfter(members[i-1]) + 1, ""})
	}
	whole.text = f.commentsIn(whole.from, whole.to, member)
	whole.to = len(f.Text) - len(strings.TrimLeft(f.Text[whole.to:], " \t"))
	if before := strings.TrimRight(f.Text[:whole.from], " \t"); strings.HasSuffix(before, "\n") && f.Text[whole.to] == '\n' {
		if whole.text = strings.TrimRight(whole.text, " \t\n"); whole.text == "" {
			whole.from, whole.to = len(before), whole.to+1
		}
	}
	return f.splice(append(cuts, whole)...)
}

// reach follows the keys as far as they go. It returns the value that holds, or should hold,
// keys[depth], and the index of the last key's member, or -1.
func (f *File) reach(keys []string) (holder hujson.Value, index, depth int) {
	for holder = f.Root; ; depth++ {
		object, ok := holder.Value.(*hujson.Object)
		if !ok {
			return holder, -1, depth
		}
		index = slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return NameOf(m) == keys[depth] })
		if index < 0 || depth == len(keys)-1 {
			return holder, index, depth
		}
		holder = object.Members[index].Value
	}
}

// cut replaces a range of Text.
type cut struct {
	from, to int
	text     string
}

// splice applies cuts that are in order.
func (f *File) splice(cuts ...cut) (*File, error) {
	if f.notUTF8 {
		return nil, fault.Errorf(fault.InvalidArgument, "%s holds text that is not UTF-8, which a change would spoil.", f.Path).
			WithHint("Save the file as UTF-8.")
	}
	edited := File{Text: f.Text, crlf: f.crlf}
	for _, c := range slices.Backward(cuts) {
		edited.Text = edited.Text[:c.from] + c.text + edited.Text[c.to:]
	}
	return Parse(f.Path, edited.Bytes())
}

// insertion adds a last member, laid out like its neighbours.
func (f *File) insertion(holder hujson.Value, keys []string, value string) []cut {
	members := holder.Value.(*hujson.Object).Members
	brace := holder.EndOffset - 1
	end := len(strings.TrimRight(f.Text[:brace], " \t\n"))
	if len(members) == 0 {
		outer := f.indentAt(holder.StartOffset)
		return []cut{{end, brace, "\n" + outer + indentStep + memberText(keys, value, "\n"+outer+indentStep) + "\n" + outer}}
	}
	last := members[len(members)-1]
	after := last.Value.EndOffset
	if f.LineAt(last.Name.StartOffset) == f.LineAt(holder.StartOffset) {
		return []cut{{after, after, ", " + memberText(keys, value, "")}}
	}
	newline := "\n" + f.indentAt(last.Name.StartOffset)
	if last.Value.AfterExtra != nil { // a trailing comma
		return []cut{{end, end, newline + memberText(keys, value, newline) + ","}}
	}
	return []cut{{after, after, ","}, {end, end, newline + memberText(keys, value, newline)}}
}

// memberText nests value under the keys: on one line if newline is "".
func memberText(keys []string, value, newline string) string {
	if len(keys) > 1 {
		inner := newline
		if inner != "" {
			inner += indentStep
		}
		value = "{" + inner + memberText(keys[1:], value, inner) + newline + "}"
	}
	return string(hujson.String(keys[0])) + ": " + value
}

func commaAfter(m hujson.ObjectMember) int { return m.Value.EndOffset + len(m.Value.AfterExtra) }

func (f *File) indentAt(offset int) string {
	line := f.Text[strings.LastIndexByte(f.Text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// commentsIn returns the comments in a range of Text, each ending in a new line at the member's indent.
func (f *File) commentsIn(from, to int, member hujson.ObjectMember) string {
	var kept strings.Builder
	for _, token := range tokens(f.Text[from:to]) {
		if token[0] == '/' {
			kept.WriteString(token + "\n" + f.indentAt(member.Name.StartOffset))
		}
	}
	return kept.String()
}

// StringAt returns the string at a JSON pointer, if there is one.
func (f *File) StringAt(pointer string) (string, bool) {
	if value := f.Root.Find(pointer); value != nil && value.Value.Kind() == '"' {
		return value.Value.(hujson.Literal).String(), true
	}
	return "", false
}

// WithStringAt returns the file with text in place of the value at a JSON pointer, which must be there.
func (f *File) WithStringAt(pointer, text string) (*File, error) {
	value := f.Root.Find(pointer)
	return f.splice(cut{value.StartOffset, value.EndOffset, string(hujson.String(text))})
}
