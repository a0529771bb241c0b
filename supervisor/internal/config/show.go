package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

// hidden stands for a part of a value that may be a secret.
const hidden = "«hidden»"

// Report is the settings in force, and where each came from. It holds no secret.
type Report struct {
	Files    []FileStatus `json:"files"`
	Values   []Value      `json:"settings"`
	Warnings []string     `json:"warnings"`
}

// FileStatus is a file that was read.
type FileStatus struct {
	Layer   Layer  `json:"layer"`
	Path    string `json:"path"`
	Trusted bool   `json:"trusted"`
}

// Value is one setting.
type Value struct {
	Key string `json:"key"`
	// Value is as a file would give it, or null for none.
	Value json.RawMessage `json:"value"`
	Layer Layer           `json:"layer"`
	// Source is the flag, the variable, or the file and line; for a default it is "default".
	Source string `json:"source"`
}

// Explain is Load, with the source of each value.
func Explain(f Flags) (Settings, Report, error) {
	d, err := loadDraft(f)
	if err != nil {
		return Settings{}, Report{}, err
	}
	return d.Settings, Report{append([]FileStatus{}, d.files...), d.values(scrub), append([]string{}, d.Warnings...)}, nil
}

func scrub(text string) string { return redact.Scrub(text, nil) }

// values lists every key, and each name in credentials and browsers. A program's arguments pass through showArg.
func (d *draft) values(showArg func(string) string) []Value {
	var values []Value
	add := func(name string, value any) {
		from := d.sources[name]
		values = append(values, Value{name, encode(value), cmp.Or(from.layer, FromDefault), cmp.Or(from.place, string(FromDefault))})
	}
	for _, k := range d.table() {
		switch group, _ := k.split(); {
		case k.name == "provider" && d.Provider == nil, k.name == "chooser" && d.Chooser == nil:
			add(k.name, nil)
		case k.kind == groupKind, group == "provider" && d.Provider == nil, group == "chooser" && d.Chooser == nil:
		case k.kind == credentialsKind && len(d.Grants.Credentials) > 0:
			for _, name := range slices.Sorted(maps.Keys(d.Grants.Credentials)) {
				add(k.name+"."+name, showCredential(d.Grants.Credentials[name], showArg))
			}
		case k.kind == browsersKind && len(d.Browsers) > 0:
			for _, name := range slices.Sorted(maps.Keys(d.Browsers)) {
				add(k.name+"."+name, showBrowser(d.Browsers[name], showArg))
			}
		default:
			add(k.name, show(k, showArg))
		}
	}
	return values
}

// show returns a key's value in the form of a file.
func show(k key, showArg func(string) string) any {
	value := k.get()
	if list, ok := value.([]string); ok {
		return showList(k, list, showArg)
	}
	if v := reflect.ValueOf(value); k.kind != boolKind && (v.IsZero() || v.Kind() == reflect.Map && v.Len() == 0) {
		return nil
	}
	switch value := value.(type) {
	case time.Duration:
		return value.Milliseconds()
	case size:
		return shownSize(value)
	case *credential.Credential:
		return showCredential(*value, showArg)
	case *url.URL:
		return hideSecrets(k, value.String())
	case string:
		return hideSecrets(k, value)
	}
	return value
}

func showList(k key, list []string, showArg func(string) string) []string {
	if _, name := k.split(); name == "args" || name == "command" {
		return showArgs(list, showArg)
	}
	return append([]string{}, list...)
}

func showArgs(list []string, showArg func(string) string) []string {
	shown := make([]string, len(list))
	for i, arg := range list {
		shown[i] = showArg(arg)
		// A secret may follow its option as an argument of its own.
		if i > 0 && strings.HasPrefix(list[i-1], "-") && !strings.Contains(list[i-1], "=") && !strings.HasPrefix(arg, "-") &&
			!strings.HasSuffix(showArg(list[i-1]+"="+arg), shown[i]) {
			shown[i] = hidden
		}
	}
	return shown
}

// hideSecrets hides what an address may carry: a proxy's user and password, a debugging endpoint's
// path, a key in a service's path, and any query.
func hideSecrets(k key, text string) string {
	switch _, name := k.split(); name {
	case "proxy":
		if i := strings.LastIndexByte(text, '@'); i >= 0 {
			scheme, _, found := strings.Cut(text[:i], "://")
			if !found {
				return hidden + text[i:]
			}
			return scheme + "://" + hidden + text[i:]
		}
	case "cdp_url":
		if parts := strings.SplitN(text, "/", 4); len(parts) == 4 && parts[3] != "" {
			return strings.Join(parts[:3], "/") + "/" + hidden
		}
	case "endpoint":
		text = redact.HidePathTokens(text)
		fallthrough
	case "start_url":
		if i := strings.IndexAny(text, "?#"); i >= 0 {
			return text[:i+1] + hidden
		}
	}
	return text
}

type shownSize struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// shownCredential is a credential as a file gives it.
type shownCredential struct {
	Env      string    `json:"env,omitempty"`
	File     string    `json:"file,omitempty"`
	Key      string    `json:"key,omitempty"`
	Origins  *[]string `json:"origins,omitempty"`
	Secret   *bool     `json:"secret,omitempty"`
	TOTP     bool      `json:"totp,omitempty"`
	AnyField bool      `json:"any_field,omitempty"`
	Command  []string  `json:"command,omitempty"`
	Header   string    `json:"header,omitempty"`
	HTTPUser string    `json:"http_user,omitempty"`
}

func showCredential(c credential.Credential, showArg func(string) string) shownCredential {
	shown := shownCredential{Env: c.Env, File: c.File, Key: c.Key, TOTP: c.TOTP, AnyField: c.AnyField, Header: c.Header, HTTPUser: c.HTTPUser}
	if c.Command != nil {
		shown.Command = showArgs(c.Command.Args, showArg)
	}
	if c.Origins != nil {
		shown.Origins = new(c.Origins.Strings())
	}
	if !c.Secret {
		shown.Secret = new(false)
	}
	return shown
}

// showBrowser gives the keys that differ from the defaults.
func showBrowser(b Browser, showArg func(string) string) map[string]any {
	given, usual := newDraft(Settings{Browser: b}).browserKeys(), newDraft(Settings{Browser: defaultBrowser()}).browserKeys()
	shown := map[string]any{}
	for i, k := range given {
		group, name := k.split()
		if value := show(k, showArg); group == "browser" && !reflect.DeepEqual(value, show(usual[i], showArg)) {
			shown[name] = value
		}
	}
	return shown
}

// encode writes JSON on one line, spaced as people type it.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	_ = encoder.Encode(value) // plain data
	// A string's own tabs and newlines are escaped, so these are all layout.
	return []byte(strings.NewReplacer(",\n", ", ", "\n", "", "\t", "").Replace(out.String()))
}
