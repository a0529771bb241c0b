package config

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

// lookUp finds the key that a dotted name means, and the way to it in a file.
func lookUp(name string) (key, []string, error) {
	all := keys()
	if i := indexOf(all, name); i >= 0 {
		return all[i], strings.Split(name, "."), nil
	}
	switch holder, own, _ := strings.Cut(name, "."); holder {
	case "credentials":
		return all[indexOf(all, holder)], []string{holder, own}, nil
	case "browsers":
		if dot := strings.LastIndexByte(own, '.'); dot >= 0 && indexOf(all, "browser"+own[dot:]) >= 0 {
			return all[indexOf(all, "browser"+own[dot:])], []string{holder, own[:dot], own[dot+1:]}, nil
		}
		return all[indexOf(all, "browser")], []string{holder, own}, nil
	}
	var names []string
	hint := "`tabrein config show` lists the keys."
	for _, k := range all {
		names = append(names, k.name)
	}
	// A key's last word, or its flag, is nearer than any spelling.
	if i := slices.IndexFunc(all, func(k key) bool { return k.goesBy(name) }); i >= 0 {
		hint = schema.Suggest(all[i].name, names)
	} else if schema.Nearest(name, names) != "" {
		hint = schema.Suggest(name, names)
	}
	// What follows an = may be a secret.
	name, _, _ = strings.Cut(name, "=")
	return key{}, nil, at(jsonfile.ShownKey(name), invalid("This key is not known.").WithHint("%s", hint))
}

// parseValue turns the words of a command line into the key's value in the file. Only a list takes several.
func (t Target) parseValue(k key, path, words []string) (any, error) {
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, hidden) }) {
		return nil, invalid("%s stands for a part that is not shown.", hidden).WithHint("Type the whole value.")
	}
	if k.kind != listKind && len(words) > 1 {
		return nil, invalid("This takes one value.").WithHint("Put quotes around a value that holds spaces.")
	}
	e := entry{key: k, text: words[0]}
	if first := strings.TrimSpace(e.text); k.kind != textKind && len(words) == 1 && strings.IndexAny(first, "{[") == 0 {
		file, err := jsonfile.Parse("the value", []byte(first))
		if err != nil {
			return nil, err
		}
		return json.RawMessage(file.JSON), nil
	}
	switch k.kind {
	case boolKind:
		return e.boolean()
	case numberKind:
		return e.number()
	case viewportKind:
		size, err := e.size()
		return shownSize(size), err
	case listKind:
		return t.parseList(k, words)
	case textKind:
		return t.parseText(e)
	case sourceKind, credentialsKind:
		if k.kind == sourceKind || len(path) > 1 {
			return t.parseSource(e.text)
		}
	}
	return nil, invalid("This takes a JSON object.").WithHint("Give one, or name a key inside it, after a dot.")
}

func (t Target) parseList(k key, words []string) (list []string, err error) {
	if k.locate == nil && k.name != "browser.args" {
		return splitAt(strings.Join(words, ","), ","), nil
	}
	for _, word := range words {
		if word, err = t.parseText(entry{key: k, text: word}); err != nil {
			return nil, err
		}
		list = append(list, word)
	}
	return list, nil
}

func (t Target) parseText(e entry) (string, error) {
	switch {
	case e.key.name == "browser.product":
		return e.product()
	case e.key.choices != nil:
		return e.choice()
	case e.key.locate == nil || strings.HasPrefix(e.text, "~/"):
		return e.text, nil
	}
	e.dir = t.workDir
	path, err := e.key.locate(e)
	return t.relocate(path), err
}

func (t Target) parseSource(text string) (any, error) {
	const name = "source"
	read, err := flagCredentials([]string{name + "=" + text}, t.workDir)
	if err != nil {
		return nil, invalid("This is not a source.").
			WithHint("Write env:VAR or file:PATH#KEY, and after a credential's, @ORIGIN; a value itself is not accepted.")
	}
	c := read[name]
	c.File = t.relocate(c.File)
	return showCredential(c, scrub), nil
}

// relocate keeps a path inside a project relative, so that the file works in another clone.
func (t Target) relocate(path string) string {
	inside, err := filepath.Rel(t.dir, path)
	switch {
	case t.Layer == FromUser || err != nil || !filepath.IsLocal(inside):
		return path
	case inside == ".":
		return inside
	}
	return "./" + inside
}
