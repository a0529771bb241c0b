package shell

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

// maxStdinBytes bounds an argument that is read from standard input.
const maxStdinBytes = 8 << 20

// line is the words of a command that have no field yet.
type line struct {
	words []string
	stdin io.Reader
	// toolFields are those that the tool takes as they are.
	toolFields []field
}

func (l *line) next() string {
	word := l.words[0]
	l.words = l.words[1:]
	return word
}

// rest joins the remaining words. If piped, a lone "-" stands for standard input, less a final newline.
func (l *line) rest(piped bool) (string, error) {
	text := strings.Join(l.words, " ")
	if l.words = nil; !piped || text != "-" {
		return text, checkText(text)
	}
	data, err := io.ReadAll(io.LimitReader(userfile.TextReader(l.stdin), maxStdinBytes+1))
	switch {
	case err != nil:
		return "", fault.AsError(err, fault.InvalidArgument)
	case len(data) > maxStdinBytes:
		return "", fault.Errorf(fault.LimitExceeded, "Standard input is over %d MiB.", maxStdinBytes>>20).WithHint("Send less.")
	}
	return strings.TrimSuffix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), checkText(string(data))
}

// reader gives fields to some of a line's words. It leaves alone a field that a flag has given.
type reader func(arguments, *line) error

// word reads one word.
func word(name string) reader {
	return func(a arguments, l *line) error {
		if len(l.words) > 0 && !a.has(name) {
			if a[name] = l.next(); a[name] == "" {
				return invalid("The %s is empty.", name)
			}
		}
		return nil
	}
}

// oneOf reads a word only if it is among the choices.
func oneOf(name string, choices ...string) reader {
	return func(a arguments, l *line) error {
		if len(l.words) > 0 && slices.Contains(choices, strings.ToLower(l.words[0])) {
			return word(name)(a, l)
		}
		return nil
	}
}

// phrase reads the remaining words as one text, or standard input for "-".
func phrase(name string) reader {
	return func(a arguments, l *line) (err error) {
		if len(l.words) > 0 && !a.has(name) {
			a[name], err = l.rest(true)
		}
		return err
	}
}

// document is phrase for JSON.
func document(name string) reader {
	return func(a arguments, l *line) error {
		if len(l.words) == 0 || a.has(name) {
			return nil
		}
		text, err := l.rest(true)
		if err != nil {
			return err
		}
		var raw json.RawMessage
		if bad, is := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &raw)); is {
			return invalid("The %s are not JSON, at byte %d.", name, bad.Offset).WithHint("Put JSON in single quotes, or give - and pipe it in.")
		}
		a[name] = raw
		return nil
	}
}

// items reads each remaining word as an item of a list.
func items(name string) reader {
	return func(a arguments, l *line) error {
		if len(l.words) > 0 && !a.has(name) {
			a[name], l.words = l.words, nil
		}
		return nil
	}
}

func isRef(word string) bool { return strings.HasPrefix(word, "@") && isNumber(word[1:]) }

func named(a arguments) bool { return a.has("ref", "target", "selector") }

// ref reads a word only if it is a ref.
func ref(name string) reader {
	return func(a arguments, l *line) error {
		if len(l.words) > 0 && isRef(l.words[0]) && (name != "ref" || !named(a)) {
			return word(name)(a, l)
		}
		return nil
	}
}

func setTarget(a arguments, words string) error {
	if a["target"] = words; words == "" {
		return invalid("The target is empty.")
	}
	return nil
}

// target reads a ref, or else all the remaining words.
func target(a arguments, l *line) error {
	if err := ref("ref")(a, l); err != nil || len(l.words) == 0 || named(a) {
		return err
	}
	words, _ := l.rest(false)
	return setTarget(a, words)
}

// firstTarget reads one word as the target, for a list to follow.
func firstTarget(a arguments, l *line) error {
	if err := ref("ref")(a, l); err != nil || len(l.words) == 0 || named(a) {
		return err
	}
	return setTarget(a, l.next())
}

// targetBefore reads a target that is followed by a text, unless a flag has given one of these fields
// in its place. A lone word is that text if the target is optional.
func targetBefore(optional bool, instead ...string) reader {
	return func(a arguments, l *line) error {
		switch {
		case a.has(instead...):
			return target(a, l)
		case len(l.words) == 0 || named(a) || isRef(l.words[0]):
		case len(l.words) > 2:
			return invalid("It is not clear where the target ends.").WithHint("Put quotes around each argument of several words.")
		case len(l.words) == 1 && optional:
			return nil
		}
		return firstTarget(a, l)
	}
}

// needs words the lack of an argument as a shell user knows it.
func needs(what string, names ...string) reader {
	return func(a arguments, _ *line) error {
		if !a.has(names...) {
			return invalid("%s is missing.", what)
		}
		return nil
	}
}

func needsTarget(a arguments, l *line) error {
	return needs("The target (a ref such as @12, words, or --selector)", "ref", "target", "selector")(a, l)
}

// needsTargetOr is needsTarget, unless a flag has given that field in its place.
func needsTargetOr(name string) reader {
	return func(a arguments, l *line) error {
		if a.has(name) {
			return nil
		}
		return needsTarget(a, l)
	}
}

// scrolling takes a direction, with or without pixels, before or after the target.
func scrolling(a arguments, l *line) error {
	isDirection := func(word string) bool { return slices.Contains([]string{"up", "down", "left", "right"}, word) }
	// One in the middle, as in "Sign up form", belongs to the target.
	i := len(l.words) - 1
	if i > 0 && isNumber(l.words[i]) {
		i--
	}
	if i > 0 && !isDirection(l.words[i]) {
		i = 0
	}
	if i >= 0 && isDirection(l.words[i]) && !a.has("direction") {
		end := i + 1
		if a["direction"] = l.words[i]; end < len(l.words) && isNumber(l.words[end]) && !a.has("pixels") {
			a["pixels"], end = l.words[end], end+1
		}
		l.words = slices.Concat(l.words[:i], l.words[end:])
	} else if len(l.words) == 1 && isNumber(l.words[0]) {
		return word("pixels")(a, l)
	}
	return target(a, l)
}

// waiting takes a lone number for milliseconds, and other words for text.
func waiting(a arguments, l *line) error {
	if len(l.words) == 1 && isNumber(l.words[0]) {
		return word("ms")(a, l)
	}
	if err := ref("ref")(a, l); err != nil {
		return err
	}
	return phrase("text")(a, l)
}

// tabOrURL reads what follows the action of tabs.
func tabOrURL(a arguments, l *line) error {
	action, _ := a["action"].(string)
	switch strings.ToLower(action) {
	case "new":
		return word("url")(a, l)
	case "list":
		return phrase("query")(a, l)
	}
	return word("tab_id")(a, l)
}
