// Package policy says which origins a session may open and load from. It
// reads addresses as a browser does and refuses those it is unsure of. It must
// never do I/O, and never repeat a URL's user info, path or query in a message.
//
// It is no public API: its names may change.
package policy

import (
	"slices"
	"strings"
)

// Policy is one session's reach. The zero value allows only about:blank.
type Policy struct {
	Allowed   Origins   `json:"allowed"`
	Resources Resources `json:"resources"`
	// App says that the browser is a program with pages of its own.
	App bool `json:"app,omitempty"`
	// Closed are ports of this machine that are out of reach whatever the lists say.
	Closed []int `json:"-"`
}

// IsClosed reports whether o is this machine's, at one of the Closed ports. The unspecified address leads there too.
func (p Policy) IsClosed(o Origin) bool {
	if !slices.Contains(p.Closed, o.Port) {
		return false
	}
	addr, _ := o.Addr()
	return o.IsLoopback() || addr.Unmap().IsUnspecified()
}

func closed(o Origin) Decision {
	return Decision{Reason: o.String() + " is the page of `tabrein watch`, which is for a person and no session may reach"}
}

// Decision is an answer with its reason.
type Decision struct {
	Allow bool
	// PublicOnly means that only a wildcard matched: whoever connects must
	// check the resolved addresses with IsPublic.
	PublicOnly bool
	Reason     string
}

// Restricted reports whether the policy has a list, as opposed to "*".
func (p Policy) Restricted() bool { return !p.Allowed.IsAny() }

// MayOpen decides whether the agent may open, read or act in the document at
// url. Apart from about:blank, a URL without an HTTP(S) origin is refused even
// under "*"; judge a srcdoc or data: frame by its parent.
func (p Policy) MayOpen(url string) Decision {
	if isBlank(url) {
		return Decision{Allow: true, Reason: "about:blank is always allowed"}
	}
	o, ok := OriginOf(url)
	if scheme, _ := cutScheme(url); !ok || scheme == "ws" || scheme == "wss" {
		return Decision{Reason: "only valid http and https addresses and about:blank can be opened"}
	}
	switch {
	case p.IsClosed(o):
		return closed(o)
	case p.Allowed.Has(o):
		return Decision{Allow: true, Reason: "in allowed_origins"}
	case p.MayLoad(o).Allow:
		return Decision{Reason: o.String() + " is not in allowed_origins; resource_origins only lets pages load from it"}
	}
	return Decision{Reason: o.String() + " is not in allowed_origins"}
}

// MayRead decides whether the agent may read and act in a document that is at url already. That is
// MayOpen, but for an app's own pages, which it may use and never name.
func (p Policy) MayRead(url string) Decision {
	if p.App && IsAppPage(url) {
		return Decision{Allow: true, Reason: "a page of the app itself"}
	}
	return p.MayOpen(url)
}

// IsAppPage reports whether url is a file, or has a scheme that neither the web nor Chromium defines.
func IsAppPage(url string) bool {
	switch scheme, _ := cutScheme(url); scheme {
	case "", "http", "https", "ws", "wss", "about", "blob", "data", "filesystem", "javascript", "view-source", "devtools":
		return false
	default:
		return !strings.HasPrefix(scheme, "chrome")
	}
}

// MayLoad decides whether a page may connect to o.
func (p Policy) MayLoad(o Origin) Decision {
	switch {
	case o.Host == "":
		return Decision{Reason: "the address has no http or https origin"}
	case p.IsClosed(o):
		return closed(o)
	case p.Allowed.Has(o):
		return Decision{Allow: true, Reason: "in allowed_origins"}
	case p.Resources.hasExact(o):
		return Decision{Allow: true, Reason: "in resource_origins"}
	case !p.Resources.hasWildcardFor(o):
		return Decision{Reason: o.String() + " is not in allowed_origins or resource_origins"}
	}
	if addr, literal := o.Addr(); o.IsLoopback() || literal && !IsPublic(addr) {
		return Decision{Reason: o.String() + " is a local or private address, which a wildcard never reaches; " +
			"list it exactly in resource_origins"}
	}
	return Decision{Allow: true, PublicOnly: true, Reason: "matches a wildcard in resource_origins"}
}

func isBlank(url string) bool {
	scheme, rest := cutScheme(url)
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	return scheme == "about" && rest == "blank"
}
