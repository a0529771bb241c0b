package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// maxWriteFields bounds the fields of a request that a question can name. The rest are compared as one.
const maxWriteFields = 500

// tokenName matches the fields that a site fills anew for each page or request, and that say nothing of what is done.
var tokenName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)[cx]srf|(authenticity|verification|forgery|form).?token|nonce|captcha|viewstate|eventvalidation|idempoten|^_(token)?$`)
})

// writeField is one value of a request. In JSON, path has the keys and places above it.
type writeField struct{ path, name, value string }

// fieldsOf reads a request's query and body. A body that is neither a form nor JSON is one field.
func fieldsOf(w writes.Write) (fields []writeField) {
	addForm := func(prefix, encoded string) {
		for pair := range strings.FieldsFuncSeq(encoded, func(r rune) bool { return r == '&' }) {
			name, value, _ := strings.Cut(pair, "=")
			fields = append(fields, writeField{prefix + unescaped(name), unescaped(name), unescaped(value)})
		}
	}
	var addJSON func(path, name string, value any)
	addJSON = func(path, name string, value any) {
		object, _ := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			addJSON(strings.TrimPrefix(path+"."+key, "."), key, object[key])
		}
		list, _ := value.([]any)
		for i, item := range list {
			addJSON(fmt.Sprintf("%s[%d]", path, i), name, item)
		}
		if len(object)+len(list) == 0 {
			fields = append(fields, writeField{path, name, fmt.Sprint(value)})
		}
	}
	_, query, _ := strings.Cut(w.RawURL, "?")
	addForm("?", query)
	var body any
	decoder := json.NewDecoder(bytes.NewReader(w.Raw))
	switch decoder.UseNumber(); {
	case json.Valid(w.Raw) && decoder.Decode(&body) == nil:
		addJSON("", "", body)
	case w.ContentType == "application/x-www-form-urlencoded":
		addForm("", string(w.Raw))
	case len(w.Raw) > 0:
		fields = append(fields, writeField{path: "the body", value: string(w.Raw)})
	}
	return fields
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// sending is a request as a yes is bound to it: its method and path, and a digest of each field.
type sending struct {
	To     string            `json:"to"`
	Fields map[string]string `json:"fields"`
}

func endpointOf(w writes.Write, hide func(string) string) string {
	return digest(w.Method, hide(withoutQuery(w.RawURL)))
}

// sendingOf leaves out tokens, and the secrets of the form that caused the request. hide takes out any other secret.
func sendingOf(w writes.Write, form []protocol.FormEntry, hide func(string) string) *sending {
	s := &sending{To: endpointOf(w, hide), Fields: map[string]string{}}
	for _, f := range fieldsOf(w) {
		if tokenName().MatchString(f.name) || slices.Contains(form, protocol.FormEntry{Name: f.name, IsOpaque: true}) {
			continue
		}
		name := Line(hide(f.path), maxLineBytes)
		if s.Fields[name] == "" && len(s.Fields) >= maxWriteFields {
			name = "the rest of the request"
		}
		s.Fields[name] = digest(s.Fields[name], hide(f.path), hide(f.value))
	}
	return s
}

// contradictions names the fields that a request sends with a value which the form did not have.
func contradictions(w writes.Write, form []protocol.FormEntry) (names []string) {
	if len(form) == 0 {
		return nil
	}
	had, isOpaque := map[string][]string{}, map[string]bool{}
	for _, entry := range form {
		had[entry.Name], isOpaque[entry.Name] = append(had[entry.Name], entry.Value), isOpaque[entry.Name] || entry.IsOpaque
	}
	// JSON may have the same name for other things, so there one match is enough.
	isJSON, matched := json.Valid(w.Raw), map[string]bool{}
	for _, f := range fieldsOf(w) {
		switch {
		case had[f.name] == nil, isOpaque[f.name], tokenName().MatchString(f.name):
		case slices.ContainsFunc(had[f.name], func(value string) bool { return standsFor(f.value, value) }):
			matched[f.name] = isJSON
		case !slices.Contains(names, f.name):
			names = append(names, f.name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return matched[name] })
}

// standsFor allows for the ways in which a script writes a field's value.
func standsFor(sent, value string) bool {
	sent, value = strings.Join(strings.Fields(sent), " "), strings.Join(strings.Fields(value), " ")
	one, notOne := strconv.ParseFloat(sent, 64)
	other, notOther := strconv.ParseFloat(value, 64)
	const exact = 1 << 53 // Beyond it, two account numbers could be one number.
	return sent == value || notOne == nil && notOther == nil && one == other && one < exact ||
		value == "" && among("false 0 <nil> []")(sent) || value == "on" && among("true 1")(sent)
}
