package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/secret"
)

const (
	version      = 1
	maxFileBytes = 256 << 10
)

// file is a settings file's text, kept to turn offsets into lines.
type file struct{ path, text string }

// member is a value in a file, with the keys that lead to it.
type member struct {
	file       *file
	name, path string
	offset     int
	value      hujson.ValueTrimmed
}

func readFile(path string) (layer, error) {
	text, err := readText(path)
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return nil, invalid("%s cannot be read: %v.", path, err).WithHint("Give --config a JSON file of settings.")
	}
	// The last newline ends a final // comment.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		// The rest of the parser's message quotes the file, which may hold a proxy's password.
		line, column := 1, 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		return nil, invalid("%s:%d: This is not valid JSON, at column %d.", path, line, column).
			WithHint("Look for a missing comma or bracket, and use straight double quotes.")
	}
	top := member{file: &file{path, text}, offset: root.StartOffset, value: root.Value}
	if err := top.checkVersion(); err != nil {
		return nil, err
	}
	return top.entries()
}

func readText(path string) (string, error) {
	// Opening a FIFO must not wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("it is larger than %d KiB", maxFileBytes>>10)
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	switch {
	case err != nil || strings.Contains(text, "\x00"):
		return "", errors.New("it is not UTF-8 text")
	case strings.TrimSpace(text) == "":
		return "", errors.New("it is empty")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

func (m member) where() string {
	where := fmt.Sprintf("%s:%d", m.file.path, 1+strings.Count(m.file.text[:m.offset], "\n"))
	if m.path == "" {
		return where
	}
	return fmt.Sprintf("%s: %.100s", where, m.path)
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
	seen := map[string]bool{}
	for _, pair := range object.Members {
		name := pair.Name.Value.(hujson.Literal).String()
		child := member{m.file, name, name, pair.Name.StartOffset, pair.Value.Value}
		if m.path != "" {
			child.path = m.path + "." + name
		}
		if seen[name] {
			return nil, at(child.where(), invalid("This key is given twice.").WithHint("Keep one."))
		}
		if valid != nil && !slices.Contains(valid, name) {
			return nil, at(child.where(), invalid("This key is not known.").WithHint("%s", suggestKey(name, valid)))
		}
		seen[name], members = true, append(members, child)
	}
	return members, nil
}

// suggestKey also knows a key that belongs in another object, and one that is spelled like its flag.
func suggestKey(name string, valid []string) string {
	spelled := strings.ReplaceAll(name, "_", "-")
	for _, k := range keys() {
		if name != "" && (spelled == k.flag || strings.HasSuffix(k.name, "."+name)) && slices.Contains(valid, "version") {
			if group, inner, nested := strings.Cut(k.name, "."); nested {
				return fmt.Sprintf("Did you mean %q inside %q?", inner, group)
			}
			return fmt.Sprintf("Did you mean %q?", k.name)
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

// entries reads the whole file, or one object of keys in it.
func (m member) entries() (layer, error) {
	var valid []string
	known := map[string]key{}
	for _, k := range keys() {
		group, name, nested := strings.Cut(k.name, ".")
		if !nested {
			group, name = "", k.name
		}
		if group == m.path {
			valid, known[name] = append(valid, name), k
		}
	}
	if m.path == "" {
		valid = append(valid, "version")
	}
	members, err := m.members(valid...)
	if err != nil {
		return nil, err
	}
	var l layer
	for _, child := range members {
		e := entry{key: known[child.name], where: child.where(), dir: filepath.Dir(m.file.path)}
		var inner layer
		switch e.key.kind {
		case "":
			continue // the version
		case groupKind:
			inner, err = child.entries()
		case listKind:
			e.list, err = child.list()
		case viewportKind:
			e.text, err = child.viewport()
		case credentialsKind:
			e.credentials, err = child.credentials(e.dir)
		case textKind:
			e.text, err = child.text()
		default:
			e.text, err = child.scalar()
		}
		if err != nil {
			return nil, err
		}
		l = append(append(l, e), inner...)
	}
	return l, nil
}

func (m member) text() (string, error) {
	if m.value.Kind() != '"' {
		return "", m.mustBe("a string")
	}
	text := m.value.(hujson.Literal).String()
	if strings.ContainsRune(text, '\ufffd') {
		return "", at(m.where(), invalid("This is not UTF-8 text.").WithHint("Save the file as UTF-8."))
	}
	return text, nil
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
		if m.value = item.Value; m.value.Kind() != '"' {
			return nil, m.mustBe("a list of strings")
		}
		text, err := m.text()
		if err != nil {
			return nil, err
		}
		list = append(list, text)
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

func (m member) credentials(dir string) (map[string]secret.Credential, error) {
	members, err := m.members()
	credentials := map[string]secret.Credential{}
	for _, child := range members {
		if credentials[child.name], err = child.credential(dir); err != nil {
			break
		}
	}
	return credentials, err
}

func (m member) credential(dir string) (secret.Credential, error) {
	c := secret.Credential{Secret: true}
	if m.value.Kind() != '{' {
		return c, m.mustBe(`a source such as {"env": "APP_PASSWORD"}, never the value`)
	}
	members, err := m.members("env", "file", "key", "origins", "secret", "totp", "any_field")
	if err != nil {
		return c, err
	}
	texts := map[string]*string{"env": &c.Env, "file": &c.File, "key": &c.Key}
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
		default:
			origins, err = child.list()
		}
		if err != nil {
			return c, err
		}
	}
	if c, err = finishCredential(m.name, c, origins, dir); err != nil {
		return c, at(m.where(), err)
	}
	return c, nil
}
