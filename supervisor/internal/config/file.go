package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const (
	version      = 1
	maxFileBytes = 256 << 10
)

// document is a file of settings, or a part of someone else's file.
type document struct {
	*jsonfile.File
	dir  string // where relative paths start
	part bool   // its lines mean nothing to the reader of an error
}

// member is a value in a document, with the keys that lead to it.
type member struct {
	doc        *document
	name, path string
	offset     int
	value      hujson.ValueTrimmed
}

func rootOf(file *jsonfile.File, dir string) member {
	return member{doc: &document{File: file, dir: dir}, offset: file.Root.StartOffset, value: file.Root.Value}
}

// ParseCredentials reads the value of a "credentials" key in a file that the operator trusts. Its
// relative paths start in dir. The error is a *fault.Error that starts with the key at fault.
func ParseCredentials(rawJSON []byte, dir string) (map[string]credential.Credential, error) {
	m, err := parsePart("credentials", rawJSON, dir)
	if err != nil {
		return nil, err
	}
	return each(m, member.credential)
}

// ParseBrowser is ParseCredentials for a "browser" object. The keys it lacks take their defaults.
func ParseBrowser(rawJSON []byte, dir string) (Browser, error) {
	m, err := parsePart("browser", rawJSON, dir)
	if err != nil {
		return Browser{}, err
	}
	return m.browser()
}

func parsePart(name string, rawJSON []byte, dir string) (member, error) {
	file, err := jsonfile.Parse(name, rawJSON)
	if err != nil {
		return member{}, err
	}
	m := rootOf(file, dir)
	m.doc.part, m.path = true, name
	return m, nil
}

func (m member) place() string {
	if m.doc.part {
		return jsonfile.ShownKey(m.path)
	}
	return fmt.Sprintf("%s:%d", m.doc.Path, m.doc.LineAt(m.offset))
}

func (m member) where() string {
	if m.doc.part || m.path == "" {
		return m.place()
	}
	return m.place() + ": " + jsonfile.ShownKey(m.path)
}

func (m member) mustBe(what string) error {
	return at(m.where(), invalid("This must be %s.", what).WithHint("Correct it, or remove it for the default."))
}

// members returns an object's members. With valid names given, it refuses any other.
func (m member) members(valid ...string) ([]member, error) {
	object, ok := m.value.(*hujson.Object)
	if !ok {
		return nil, m.mustBe("an object")
	}
	var members []member
	for _, pair := range object.Members {
		name := jsonfile.NameOf(pair)
		child := member{m.doc, name, name, pair.Name.StartOffset, pair.Value.Value}
		if m.path != "" {
			child.path = m.path + "." + name
		}
		if valid != nil && !slices.Contains(valid, name) {
			return nil, at(child.where(), invalid("This key is not known.").WithHint("%s", suggestKey(name, valid)))
		}
		members = append(members, child)
	}
	return members, nil
}

// suggestKey also knows a key that belongs in another object, and one that is spelled like its flag.
func suggestKey(name string, valid []string) string {
	for _, k := range keys() {
		group, inner := k.split()
		switch {
		case !k.goesBy(name):
		case slices.Contains(valid, inner):
			return fmt.Sprintf("Did you mean %q?", inner)
		case slices.Contains(valid, "version"):
			return fmt.Sprintf("Did you mean %q inside %q?", inner, group)
		}
	}
	return schema.Suggest(name, valid)
}

// checkVersion comes first, because a newer file's keys would be reported as mistakes.
func (m member) checkVersion() error {
	members, err := m.members()
	for _, child := range members {
		if child.name != "version" {
			continue
		}
		text, _ := child.scalar()
		given, err := wholeNumber(text, 1, 1<<31)
		if err != nil {
			return child.mustBe(fmt.Sprint(version))
		}
		if given > version {
			return at(child.where(), invalid("This file has version %d, and this Tabrein reads version %d.", given, version).
				WithHint("Update Tabrein."))
		}
	}
	return err
}

// settings reads a whole file. It reads only the top-level keys that wanted accepts, and names the others.
func (m member) settings(wanted func(key) bool) (entries []entry, skipped []string, err error) {
	if err := m.checkVersion(); err != nil {
		return nil, nil, err
	}
	return m.entries("", wanted)
}

func everyKey(key) bool { return true }

// entries reads an object of a group's keys. They come in the table's order, whatever the file's.
func (m member) entries(group string, wanted func(key) bool) (entries []entry, skipped []string, err error) {
	var valid []string
	known := keysIn(group)
	for _, k := range known {
		_, name := k.split()
		valid = append(valid, name)
	}
	if group == "" {
		valid = append(valid, "version", "$schema")
	}
	members, err := m.members(valid...)
	if err != nil {
		return nil, nil, err
	}
	for i, k := range known {
		found := slices.IndexFunc(members, func(child member) bool { return child.name == valid[i] })
		switch {
		case found < 0:
		case !wanted(k):
			skipped = append(skipped, k.name)
		default:
			read, err := members[found].read(k)
			if err != nil {
				return nil, nil, err
			}
			entries = append(entries, read...)
		}
	}
	return entries, skipped, nil
}

// read returns the entry for k, followed by those inside it.
func (m member) read(k key) (inner []entry, err error) {
	e := entry{key: k, where: m.where(), place: m.place(), dir: m.doc.dir}
	switch k.kind {
	case groupKind:
		inner, _, err = m.entries(k.name, everyKey)
	case listKind:
		e.list, err = m.list()
	case viewportKind:
		e.text, err = m.viewport()
	case credentialsKind:
		e.credentials, err = each(m, member.credential)
	case browsersKind:
		e.browsers, err = each(m, member.namedBrowser)
	case sourceKind:
		e.source, err = m.source("env", "file", "key")
	case textKind:
		if e.text, err = m.text(); k.name == "browser.cdp_url" && m.value.Kind() == '0' {
			e.text, err = m.scalar() // a port
		}
	default:
		e.text, err = m.scalar()
	}
	return append([]entry{e}, inner...), err
}

// each reads an object whose keys are names that the operator chose.
func each[T any](m member, read func(member) (T, error)) (map[string]T, error) {
	members, err := m.members()
	if err != nil {
		return nil, err
	}
	values := map[string]T{}
	for _, child := range members {
		if values[child.name], err = read(child); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (m member) text() (string, error) {
	if m.value.Kind() != '"' {
		return "", m.mustBe("a string")
	}
	return m.value.(hujson.Literal).String(), nil
}

// scalar returns a number or boolean as text, whether or not it is in quotes.
func (m member) scalar() (string, error) {
	literal, ok := m.value.(hujson.Literal)
	if !ok {
		return "", m.mustBe("a single value")
	}
	return literal.String(), nil
}

// list never returns nil, so that an empty list differs from none. A lone string is one item.
func (m member) list() ([]string, error) {
	items := []hujson.Value{{Value: m.value}}
	if array, ok := m.value.(*hujson.Array); ok {
		items = array.Elements
	}
	list := []string{}
	for _, item := range items {
		if item.Value.Kind() != '"' {
			return nil, m.mustBe("a list of strings")
		}
		list = append(list, item.Value.(hujson.Literal).String())
	}
	return list, nil
}

func (m member) viewport() (string, error) {
	if m.value.Kind() == '"' {
		return m.text()
	}
	members, err := m.members("width", "height")
	sides := map[string]string{}
	for _, side := range members {
		if sides[side.name], err = side.scalar(); err != nil {
			break
		}
	}
	return sides["width"] + "x" + sides["height"], err
}

func (m member) credential() (credential.Credential, error) {
	return m.source("env", "file", "key", "origins", "secret", "totp", "any_field", "command", "header", "http_user")
}

// source reads where a secret is kept, and those of its rules that valid names.
func (m member) source(valid ...string) (credential.Credential, error) {
	c := credential.Credential{Secret: true}
	if m.value.Kind() != '{' {
		return c, m.mustBe(`a source such as {"env": "NAME"}, never the value`)
	}
	members, err := m.members(valid...)
	if err != nil {
		return c, err
	}
	texts := map[string]*string{"env": &c.Env, "file": &c.File, "key": &c.Key, "header": &c.Header, "http_user": &c.HTTPUser}
	switches := map[string]*bool{"secret": &c.Secret, "totp": &c.TOTP, "any_field": &c.AnyField}
	var origins []string
	for _, child := range members {
		switch {
		case texts[child.name] != nil:
			// An empty key would otherwise type the whole file.
			if *texts[child.name], err = child.text(); *texts[child.name] == "" && err == nil {
				err = child.mustBe("a string that is not empty")
			}
		case switches[child.name] != nil:
			text, _ := child.scalar()
			if *switches[child.name], err = (entry{text: text}).boolean(); err != nil {
				err = child.mustBe("true or false")
			}
		case child.name == "command":
			c.Command, err = child.command()
		default:
			origins, err = child.list()
		}
		if err != nil {
			return c, err
		}
	}
	if c, err = finishCredential(m.name, c, origins, m.doc.dir); err != nil {
		return c, at(m.where(), err)
	}
	return c, nil
}

// command takes no lone string, which someone would expect a shell to split.
func (m member) command() (*credential.Command, error) {
	args, err := m.list()
	if err != nil || m.value.Kind() != '[' || len(args) == 0 || args[0] == "" {
		return nil, m.mustBe(`a list of the program and its arguments, such as ["op", "read", "op://Work/App/password"]`)
	}
	if strings.Contains(args[0], "/") {
		if args[0], err = absolute(args[0], m.doc.dir); err != nil {
			return nil, at(m.where(), err)
		}
	}
	return &credential.Command{Args: args, Dir: m.doc.dir}, nil
}
