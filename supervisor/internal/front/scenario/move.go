package scenario

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// move takes what a scenario says of its own origin to --base-url. The zero value moves nothing.
type move struct {
	from, to policy.Origin
	folder   string // the path of --base-url, without its last slash
}

func newMove(doc *document, baseURL string) move {
	start := ownStart(doc)
	from, hasOwn := policy.OriginOf(start)
	to, hasBase := policy.OriginOf(baseURL)
	m := move{from, to, strings.TrimSuffix(pathOn(baseURL), "/")}
	if !hasOwn || !hasBase || m.address(start) == from.String()+pathOn(start) {
		return move{}
	}
	return m
}

// ownStart is where the scenario would begin without --base-url. After a blank page, that is the first address of a step.
func ownStart(doc *document) string {
	start, err := resolve("", cmp.Or(doc.BaseURL, doc.URL))
	if err != nil && doc.Server != nil {
		start, _ = resolve("", doc.Server.ReadyURL)
	}
	for i := 0; start == "about:blank" && i < len(doc.Steps); i++ {
		var step struct{ URL string }
		if json.Unmarshal(doc.Steps[i], &step) == nil && step.URL != "" {
			start, _ = resolve("", step.URL)
		}
	}
	return start
}

// pathOn returns all that follows an address's host and port.
func pathOn(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.IndexAny(rest, "/?#"); at >= 0 {
		return rest[at:]
	}
	return ""
}

// address moves a whole address. Its path goes under the base's folder, unless it is there already.
func (m move) address(address string) string {
	if origin, ok := policy.OriginOf(address); !ok || origin != m.from {
		return address
	}
	path := pathOn(address)
	if rest, within := strings.CutPrefix(path, m.folder); !within || rest != "" && !strings.ContainsAny(rest[:1], "/?#") {
		path = m.folder + path
	}
	return m.to.String() + path
}

// part moves a text that is looked for in an address, and may begin with its scheme or its host.
func (m move) part(text string) string {
	if strings.Contains(text, "://") {
		return m.address(text)
	}
	whole := m.from.Scheme + "://" + text
	if origin, ok := policy.OriginOf(whole); !ok || origin != m.from {
		return text
	}
	return strings.TrimPrefix(m.address(whole), m.to.Scheme+"://")
}

func (m move) origin(text string) string {
	if origin, err := policy.ParseOrigin(text); err == nil && origin == m.from {
		return m.to.String()
	}
	return text
}

func (m move) origins(list policy.Origins) policy.Origins {
	entries := list.Strings()
	for i, entry := range entries {
		entries[i] = m.origin(entry)
	}
	moved, _ := policy.ParseOrigins(entries) // They have been parsed before.
	return moved
}

// declared moves a credential of the scenario's own. Without origins or an allowlist it was for
// loopback, which is how an export declares a local site.
func (m move) declared(c credential.Credential, allowed policy.Origins) credential.Credential {
	switch {
	case c.Origins != nil:
		c.Origins = new(m.origins(*c.Origins))
	case allowed.IsAny() && m.from.IsLoopback() && !m.to.IsLoopback():
		only, _ := policy.ParseOrigins([]string{m.to.String()})
		c.Origins = &only
	}
	return c
}

// configured keeps the operator's credentials from following a moved allowlist, which is their
// default, to where the operator's own settings would not let them go.
func (m move) configured(operator credential.Grants, written policy.Origins) map[string]credential.Credential {
	all := maps.Clone(operator.Credentials)
	if !operator.Allowed.IsAny() || m.to.IsLoopback() || m.to == m.from || !written.Has(m.from) {
		return all
	}
	stay, _ := policy.ParseOrigins(slices.DeleteFunc(written.Strings(), func(o string) bool { return o == m.from.String() }))
	for name, c := range all {
		c.Origins = cmp.Or(c.Origins, &stay)
		all[name] = c
	}
	return all
}

// locate resolves an address of the scenario. One that is written whole moves; a relative one has its base already,
// unless that is the scenario's own base_url.
func (p *parser) locate(base, input string) (string, error) {
	if origin, hasOwn := policy.OriginOf(p.doc.BaseURL); hasOwn {
		if strings.HasPrefix(input, "/") && !strings.HasPrefix(input, "//") {
			input = origin.String() + input // A browser takes paths that Go would not parse.
		}
		whole, err := resolve(p.doc.BaseURL, input)
		return p.move.address(whole), err
	}
	if whole, err := resolve("", input); err == nil {
		if resolved, _ := resolve(base, input); resolved == whole {
			return p.move.address(whole), nil
		}
	}
	return resolve(base, input)
}
