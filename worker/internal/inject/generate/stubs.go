package main

import (
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	reexport = regexp.MustCompile(`export \{([^}]*)\} from '(.*)'`)
	comment  = regexp.MustCompile(`(?s)/\*\*.*?\*/`)
	tagStart = regexp.MustCompile(`\s@`)
	// tagParts are a tag's kind, its type, the bracket of an optional name, and the name.
	tagParts = regexp.MustCompile(`^(\w+) (?:\{(.*)\})? ?(\[?)([\w.]*)`)
)

// basics are the JSDoc types that need no declaration in Go.
var basics = map[string]string{
	"string": "string", "boolean": "bool", "number": "float64", "Int": "int", "unknown": "any", "void": "any", "T": "T",
	"Node": "Node", "Element": "Node", "HTMLInputElement": "Node", "ShadowRoot": "Node",
}

type tag struct{ kind, typ, optional, name string }

// stubber translates the JSDoc of index.js's functions. What it does not understand makes stubs fail, or not compile.
type stubber struct {
	typedefs map[string]map[string][]tag // by name, then file
	declared map[string]string           // Go source by name
}

func stubs(dir string) (string, error) {
	s := stubber{typedefs: map[string]map[string][]tag{}, declared: map[string]string{}}
	sources, tree := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".js" {
			return err
		}
		source, err := fs.ReadFile(tree, file)
		sources[file] = string(source)
		s.collectTypedefs(file, sources[file])
		return err
	})
	if err != nil {
		return "", err
	}
	var functions string
	for _, export := range reexport.FindAllStringSubmatch(sources["index.js"], -1) {
		file := path.Clean(export[2])
		for name := range strings.FieldsSeq(strings.ReplaceAll(export[1], ",", " ")) {
			if name == "serve" || name == "serveAside" {
				continue // They carry the others' calls.
			}
			head := regexp.MustCompile(`(/\*\*(?:[^*]|\*[^/])*\*/\n)?export (?:async )?function ` + name + `\(`)
			found := head.FindStringSubmatch(sources[file])
			if found == nil {
				return "", fmt.Errorf("%s does not declare a function %s", file, name)
			}
			functions += s.function(file, name, tagsOf(found[1]))
		}
	}
	code := header + "\npackage inject\n\nimport \"github.com/tabrein/tabrein/internal/protocol\"\n" + functions
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		code += s.declared[name]
	}
	formatted, err := format.Source([]byte(code))
	if err != nil {
		return "", fmt.Errorf("a JSDoc type has no Go form: %w\n%s", err, code)
	}
	return string(formatted), nil
}

func tagsOf(doc string) (tags []tag) {
	for _, text := range tagStart.Split(strings.ReplaceAll(doc, "\n *", " "), -1)[1:] {
		if m := tagParts.FindStringSubmatch(strings.Join(strings.Fields(text), " ")); m != nil {
			tags = append(tags, tag{m[1], m[2], strings.Repeat("?", len(m[3])), m[4]})
		}
	}
	return tags
}

func (s stubber) collectTypedefs(file, source string) {
	for _, doc := range comment.FindAllString(source, -1) {
		tags := tagsOf(doc)
		for i, t := range tags {
			if t.kind != "typedef" {
				continue
			}
			if s.typedefs[t.name] == nil {
				s.typedefs[t.name] = map[string][]tag{}
			}
			s.typedefs[t.name][file] = tags[i:]
		}
	}
}

// function writes a stub. The members of a parameter that is an unnamed object become parameters of their own.
func (s stubber) function(file, name string, tags []tag) string {
	var params, args []string
	result := "any"
	for _, t := range tags {
		element, isRest := strings.CutPrefix(t.typ, "...")
		switch {
		case t.kind == "returns":
			if result = s.goType(file, t.typ); strings.HasPrefix(result, "struct") {
				s.declared[title(name)+"Result"] = fmt.Sprintf("\ntype %sResult %s\n", title(name), result)
				result = title(name) + "Result"
			}
		case t.kind != "param":
		case isRest:
			params = append(params, t.name+" ..."+s.goType(file, element))
			args = append(args, "spread("+t.name+")...")
		case strings.HasPrefix(t.typ, "{") && strings.HasSuffix(t.typ, "}"):
			var names []string
			for _, m := range members(t.typ) {
				names, params = append(names, m.name), append(params, m.name+" "+s.goType(file, m.typ))
			}
			args = append(args, s.goType(file, t.typ)+"{"+strings.Join(names, ", ")+"}")
		default:
			params, args = append(params, t.name+" "+s.goType(file, t.typ)), append(args, t.name)
		}
	}
	return fmt.Sprintf("\n// %s calls %s in %s.\nfunc %[1]s(%[4]s) Call[%[5]s] {\nreturn newCall[%[5]s](%[2]q, %[6]s)\n}\n",
		title(name), name, file, strings.Join(params, ", "), result, strings.Join(args, ", "))
}

func (s stubber) goType(file, typ string) string {
	choices := split(typ, '|')
	name, argument, isGeneric := strings.Cut(strings.TrimSuffix(typ, ">"), "<")
	switch last := choices[len(choices)-1]; {
	case last == "null" || last == "undefined":
		// A Node's zero value is none.
		return strings.Replace("*"+s.goType(file, choices[0]), "*Node", "Node", 1)
	case strings.HasPrefix(typ, "'"):
		return "string"
	case strings.HasSuffix(typ, "[]"):
		return "[]" + s.goType(file, strings.TrimSuffix(typ, "[]"))
	case strings.HasPrefix(typ, "["):
		items := split(typ[1:len(typ)-1], ',')
		return fmt.Sprintf("[%d]%s", len(items), s.goType(file, items[0]))
	case strings.HasPrefix(typ, "{"):
		return s.goStruct(file, members(typ))
	case name == "Promise":
		return s.goType(file, argument)
	case isGeneric:
		return s.declare(file, name, "[T any]") + "[" + s.goType(file, argument) + "]"
	case basics[typ] != "":
		return basics[typ]
	}
	return s.declare(file, typ, "")
}

func (s stubber) goStruct(file string, fields []tag) string {
	code := "struct {\n"
	for _, f := range fields {
		omit := strings.Repeat(",omitzero", len(f.optional))
		code += fmt.Sprintf("%s %s `json:\"%s%s\"`\n", title(f.name), s.goType(file, f.typ), f.name, omit)
	}
	return code + "}"
}

// declare translates the typedef of that name: the file's own, or else the tree's only one.
func (s stubber) declare(file, name, typeParameters string) string {
	if homes := slices.Collect(maps.Keys(s.typedefs[name])); len(homes) == 1 {
		file = homes[0]
	}
	tags := s.typedefs[name][file]
	switch {
	case tags == nil:
		return name // The compiler will point at it.
	case len(tags) > 1 && tags[1].kind == "go":
		return tags[1].name
	}
	var body string
	if tags[0].typ == "object" {
		body = s.goStruct(file, tags[1:])
	} else if body = s.goType(file, tags[0].typ); body == "string" {
		body += "\n\nconst (\n"
		for _, choice := range split(tags[0].typ, '|') {
			value := strings.Trim(choice, "'")
			body += fmt.Sprintf("%s%s %[1]s = %[3]q\n", name, title(value), value)
		}
		body += ")"
	}
	s.declared[name] = fmt.Sprintf("\n// %s is the typedef in %s.\ntype %[1]s%[3]s %[4]s\n", name, file, typeParameters, body)
	return name
}

func members(object string) (fields []tag) {
	for _, member := range split(object[1:len(object)-1], ',') {
		name, typ, _ := strings.Cut(member, ": ")
		bare := strings.TrimSuffix(name, "?")
		fields = append(fields, tag{typ: typ, optional: name[len(bare):], name: bare})
	}
	return fields
}

// split cuts at the separators that are outside all brackets.
func split(text string, separator rune) (parts []string) {
	depth, from := 0, 0
	for i, char := range text {
		switch {
		case strings.ContainsRune("{[<", char):
			depth++
		case strings.ContainsRune("}]>", char):
			depth--
		case char == separator && depth == 0:
			parts, from = append(parts, strings.TrimSpace(text[from:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[from:]))
}

// title turns double_click and doubleClick into DoubleClick.
func title(name string) (out string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		out += strings.ToUpper(word[:1]) + word[1:]
	}
	return out
}
