package harness

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// Reply is a tool's answer.
type Reply struct {
	T      *testing.T
	Text   string
	Failed bool
	Data   Obj // with --output json
	Images [][]byte
}

func (r Reply) OK() Reply {
	r.T.Helper()
	if r.Failed {
		r.T.Fatalf("the call failed:\n%s", r.Text)
	}
	return r
}

// codeInText finds where a text reply or a command states its error.
var codeInText = regexp.MustCompile(`(?m)^(?:tabrein: |step \d+ \w+ failed \(mutation \w+\): )?([A-Z_]+): `)

// Code is the code of the reply's own error, if it has one.
func (r Reply) Code() string {
	if !r.Failed {
		return ""
	}
	if r.Data != nil {
		return fmt.Sprint(r.At("error", "code"))
	}
	if found := codeInText.FindStringSubmatch(r.Text); found != nil {
		return found[1]
	}
	return "no code"
}

// Fails requires exactly this error code.
func (r Reply) Fails(code string) Reply {
	r.T.Helper()
	if got := r.Code(); got != code {
		r.T.Fatalf("want %s, got %q:\n%s", code, got, r.Text)
	}
	return r
}

// FailsSaying requires a failure of any kind that has the words.
func (r Reply) FailsSaying(words string) Reply {
	r.T.Helper()
	if !r.Failed {
		r.T.Fatalf("want a failure that says %q, got:\n%s", words, r.Text)
	}
	return r.Has(words)
}

func (r Reply) Has(parts ...string) Reply {
	r.T.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Text, part) {
			r.T.Fatalf("the reply lacks %q:\n%s", part, r.Text)
		}
	}
	return r
}

func (r Reply) Lacks(parts ...string) Reply {
	r.T.Helper()
	for _, part := range parts {
		if strings.Contains(r.Text, part) {
			r.T.Fatalf("the reply has %q:\n%s", part, r.Text)
		}
	}
	return r
}

const ReplyLimit = 8 << 10

func (r Reply) FitsOneReply() Reply {
	r.T.Helper()
	if len(r.Text) >= ReplyLimit {
		r.T.Fatalf("the reply has %d bytes, want under %d", len(r.Text), ReplyLimit)
	}
	return r
}

// Match returns the pattern's last group.
func (r Reply) Match(pattern string) string {
	r.T.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(r.Text)
	if found == nil {
		r.T.Fatalf("nothing in the reply matches %s:\n%s", pattern, r.Text)
	}
	return found[len(found)-1]
}

// Ref returns the ref of the first control whose name starts so.
func (r Reply) Ref(name string) string {
	r.T.Helper()
	return r.Match(`\[(\d+)[^:\]]*: ` + regexp.QuoteMeta(name))
}

// At returns the value at a path of keys and indexes in a JSON reply.
func (r Reply) At(path ...any) any {
	r.T.Helper()
	var value any = r.Data
	for _, step := range path {
		object, _ := value.(Obj)
		list, _ := value.([]any)
		if index, isIndex := step.(int); isIndex && index < len(list) {
			value = list[index]
		} else if value = object[fmt.Sprint(step)]; value == nil {
			r.T.Fatalf("the reply has no %v:\n%s", path, r.Text)
		}
	}
	return value
}

func (r Reply) StatePath() string {
	r.T.Helper()
	return r.OK().Match(`storage_state: (\S+)`)
}
