package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const (
	maxCombinations = 1000
	// maxSubstitutedBytes bounds what a matrix adds to one scenario.
	maxSubstitutedBytes = 4 << 20
	// maxLabelCharacters bounds a value in a scenario's name; a longer one is named by its place.
	maxLabelCharacters = 40
)

// axis is one name of a matrix.
type axis struct {
	name   string
	values []any
}

// readMatrix returns the axes in the file's order, and how many combinations they have.
func readMatrix(src *source) (axes []axis, combinations int, err error) {
	const example = `Write {"name": ["one value", "another"]}.`
	if src.tree["matrix"] == nil {
		return nil, 1, nil
	}
	lists, isObject := src.tree["matrix"].(map[string]any)
	if !isObject {
		return nil, 0, src.fault("/matrix", invalid("matrix must be an object.").WithHint(example))
	}
	combinations = 1
	for _, member := range src.Root.Find("/matrix").Value.(*hujson.Object).Members {
		name := member.Name.Value.(hujson.Literal).String()
		values, _ := lists[name].([]any)
		switch combinations *= len(values); {
		case name == "" || strings.ContainsAny(name, ".${}"):
			err = invalid("%.40q cannot be written as ${name}.", name).WithHint("Use letters, digits and _.")
		case len(values) == 0:
			err = invalid("matrix.%.40s must be a list with a value in it.", name).WithHint(example)
		case combinations > maxCombinations:
			err = fault.Errorf(fault.LimitExceeded, "The matrix has more than %d combinations.", maxCombinations).WithHint("Split the scenario.")
		}
		if err != nil {
			return nil, 0, src.fault(axisPointer(name), err)
		}
		axes = append(axes, axis{name, values})
	}
	return axes, combinations, nil
}

func axisPointer(name string) string { return string(jsontext.Pointer("/matrix").AppendToken(name)) }

// combination is one choice from each axis. It changes decoded values, so no value is ever read as JSON.
type combination struct {
	src    *source
	axes   []axis
	chosen []int
	used   map[string]bool
	added  int
}

// nth returns a combination. The last axis changes fastest.
func nth(src *source, axes []axis, n int) *combination {
	c := &combination{src: src, axes: axes, chosen: make([]int, len(axes)), used: map[string]bool{}}
	for i, a := range slices.Backward(axes) {
		c.chosen[i], n = n%len(a.values), n/len(a.values)
	}
	return c
}

// selfApplying are the axes that set the scenario's key of their name, if it has none.
func selfApplying() []string { return []string{"viewport", "browser", "device", "color_scheme"} }

// apply returns the scenario without a matrix, and what to add to its name to tell it from the others.
func (c *combination) apply() (tree map[string]any, suffix string, err error) {
	tree = map[string]any{}
	if tree["name"], err = c.substitute(c.src.tree["name"], "/name"); err != nil {
		return nil, "", err
	}
	var labels []string
	for i, a := range c.axes {
		if !c.used[a.name] {
			labels = append(labels, a.name+"="+label(a.values, c.chosen[i]))
		}
	}
	if len(labels) > 0 {
		suffix = " [" + strings.Join(labels, ", ") + "]"
	}
	for _, key := range slices.Sorted(maps.Keys(c.src.tree)) {
		if key != "matrix" && key != "name" {
			if tree[key], err = c.substitute(c.src.tree[key], jsontext.Pointer("").AppendToken(key)); err != nil {
				return nil, "", err
			}
		}
	}
	for i, a := range c.axes {
		switch {
		case slices.Contains(selfApplying(), a.name) && c.src.tree[a.name] == nil:
			tree[a.name] = a.values[c.chosen[i]]
		case !c.used[a.name]:
			hint := fmt.Sprintf("Write ${%.40s} where it belongs.", a.name)
			if near := schema.Nearest(a.name, selfApplying()); near != "" {
				hint += fmt.Sprintf(" An axis named %q applies by itself, unless the scenario has that key.", near)
			}
			return nil, "", c.src.fault(axisPointer(a.name), invalid("Nothing uses matrix.%.40s, so its runs would not differ.", a.name).
				WithHint("%s", hint))
		}
	}
	return tree, suffix, nil
}

func (c *combination) substitute(value any, at jsontext.Pointer) (_ any, err error) {
	switch v := value.(type) {
	case string:
		if value, err = c.expand(v); err != nil {
			return nil, c.src.fault(string(at), err)
		}
	case []any:
		v = slices.Clone(v)
		for i := 0; i < len(v) && err == nil; i++ {
			v[i], err = c.substitute(v[i], at.AppendToken(strconv.Itoa(i)))
		}
		return v, err
	case map[string]any:
		v = maps.Clone(v)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if v[key], err = c.substitute(v[key], at.AppendToken(key)); err != nil {
				break
			}
		}
		return v, err
	}
	return value, nil
}

// expand replaces each ${name} in text. A text that is nothing else becomes the value, of whatever type.
func (c *combination) expand(text string) (any, error) {
	var out strings.Builder
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "${")
		if !found {
			return out.String() + rest, nil
		}
		if literal, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(literal + "${")
			rest = after
			continue
		}
		path, after, closed := strings.Cut(after, "}")
		if !closed {
			return nil, invalid("A ${ is not closed.").WithHint("Write $${ for those two characters themselves.")
		}
		value, err := c.lookUp(path)
		if err != nil || text == "${"+path+"}" {
			return value, err
		}
		word, isScalar := scalarText(value)
		if !isScalar {
			return nil, invalid("${%.40s} is not text or a number, so it cannot stand within other text.", path).
				WithHint("Use it alone, or pick a key of it with ${name.key}.")
		}
		out.WriteString(before + word)
		rest = after
	}
}

func (c *combination) lookUp(path string) (any, error) {
	names := map[string]any{}
	for i, a := range c.axes {
		names[a.name] = a.values[c.chosen[i]]
	}
	var value any = names
	keys := strings.Split(strings.TrimSpace(path), ".")
	for _, key := range keys {
		members, _ := value.(map[string]any)
		var known bool
		if value, known = members[key]; !known {
			hint := "Write $${ for those two characters themselves."
			if len(members) > 0 {
				hint = schema.Suggest(key, slices.Sorted(maps.Keys(members))) + " " + hint
			}
			return nil, invalid("${%.40s} is not in the matrix.", path).WithHint("%s", hint)
		}
	}
	c.used[keys[0]] = true
	raw, err := json.Marshal(value)
	if c.added += len(raw); c.added > maxSubstitutedBytes {
		return nil, fault.Errorf(fault.LimitExceeded, "The matrix adds more than %d MiB to the scenario.", maxSubstitutedBytes>>20).
			WithHint("Use shorter values.")
	}
	return value, err
}

func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

// label names one of an axis's values: by itself if that is short and tells it from the others, else by its place.
func label(values []any, i int) string {
	text := shortForm(values[i])
	alike := func(other any) bool { return shortForm(other) == text }
	if text == "" || slices.ContainsFunc(values[:i], alike) || slices.ContainsFunc(values[i+1:], alike) {
		return fmt.Sprintf("#%d", i+1)
	}
	return text
}

func shortForm(value any) string {
	text, _ := scalarText(value)
	if members, isObject := value.(map[string]any); isObject {
		for _, key := range []string{"product", "name"} {
			if word, isScalar := scalarText(members[key]); isScalar {
				text = word
			}
		}
		if members["width"] != nil && members["height"] != nil {
			text = fmt.Sprintf("%vx%v", members["width"], members["height"])
		}
	}
	if fmt.Sprintf("%.*s", maxLabelCharacters, text) != text {
		return ""
	}
	return tidy(text)
}
