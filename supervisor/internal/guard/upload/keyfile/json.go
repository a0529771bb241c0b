package keyfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// object is what has been read of a JSON object, or a list.
type object struct {
	// under is its own key, or that of the list that it is in.
	under          string
	isList, inList bool
	key            string // whose value comes next
	hasKey         bool

	// name and value are those of a cookie, a header or a variable.
	name, value                                 string
	hasDomain, hasCookieFlag, hasAddress, login bool
	seen                                        []string // those of marks
}

// marks are keys that together tell a format.
var marks = []string{"terraform_version", "lineage", "resources", "version", "policy", "run"}

// jsonSecrets reads JSON, or lines of it, as far as it is valid.
func jsonSecrets(text []byte, isTemplate bool) (what string, isJSON bool) {
	if text = bytes.TrimSpace(text); len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return "", false
	}
	p := noWord
	if isTemplate {
		p = randomValue
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	open := []object{{}}
	for {
		token, err := d.ReadToken()
		if err != nil {
			return "", errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
		o := &open[len(open)-1]
		switch kind := token.Kind(); {
		case kind == '}' || kind == ']':
			open = open[:len(open)-1]
			if what := o.judge(open, p); what != "" {
				return what, true
			}
		case len(open) > 1 && !o.isList && !o.hasKey:
			o.setKey(strings.ToLower(token.String()))
		case kind == '{' || kind == '[':
			o.hasKey = false
			open = append(open, object{under: o.key, key: o.key, isList: kind == '[', inList: o.isList})
		default:
			if o.hasKey = false; kind == '"' && o.setString(token.String(), p) {
				return password, true
			}
		}
	}
}

func (o *object) setKey(key string) {
	o.key, o.hasKey = key, true
	switch key {
	case "domain":
		o.hasDomain = true
	case "httponly", "samesite", "hostonly", "secure":
		o.hasCookieFlag = true
	case "url", "uri", "uris", "host", "hostname", "server":
		o.hasAddress = true
	}
	if slices.Contains(marks, key) && !slices.Contains(o.seen, key) {
		o.seen = append(o.seen, key)
	}
}

// setString reports whether the value is a secret by itself.
func (o *object) setString(value string, p proof) bool {
	switch {
	case o.isList:
		return isSecret("", value, p)
	case o.key == "name" || o.key == "key":
		o.name = value
	case o.key == "value":
		o.value = value
	case o.key == "password" && o.inList:
		// A list of users to import is ordinary. A password manager's export also says where they sign in.
		o.login = p.accepts(value)
		return false
	}
	return isSecret(o.key, value, p)
}

// judge takes an object that has ended, and those around it.
func (o *object) judge(around []object, p proof) string {
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(o.seen, key) })
	}
	within := func(keys ...string) bool {
		return slices.ContainsFunc(around, func(a object) bool { return slices.Contains(keys, a.under) })
	}
	isPair := o.name != "" && o.value != ""
	switch name := strings.ToLower(o.name); {
	case has("terraform_version", "lineage"), has("terraform_version", "resources"):
		return "Terraform's state"
	case len(around) == 2 && o.under == "run" && has("task", "history", "consent"):
		return "a run's checkpoint"
	case isPair && o.under == "localstorage", o.under == "records" && !o.isList && within("indexeddb"):
		return "a site's storage"
	case isPair && o.under == "cookies" && (o.hasDomain || o.hasAddress || within("request", "response")),
		isPair && o.hasDomain && o.hasCookieFlag,
		isPair && o.under == "headers" && (name == "cookie" || name == "set-cookie"):
		return cookies
	case isPair && o.under == "headers" && strings.HasSuffix(name, "authorization") &&
		!isPlaceholder(o.value[strings.LastIndex(o.value, " ")+1:]),
		isPair && isSecret(o.name, o.value, p), o.login && o.hasAddress:
		return password
	}
	return ""
}
