package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
)

// Host is the cookie's domain as policy.Origin spells a host.
func (c Cookie) Host() string { return strings.Trim(strings.TrimPrefix(c.Domain, "."), "[]") }

// GoesTo reports whether the cookie's domain covers host.
func (c Cookie) GoesTo(host string) bool {
	return host == c.Host() || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix(host, c.Domain)
}

// Expired reports whether a browser would drop the cookie.
func (c Cookie) Expired(now time.Time) bool { return c.Expires > 0 && c.Expires <= float64(now.Unix()) }

// wireCookie is a cookie as the protocol has it.
type wireCookie struct {
	Name      string     `json:"name"`
	Value     string     `json:"value"`
	Domain    string     `json:"domain"`
	Path      string     `json:"path"`
	Expires   float64    `json:"expires"`
	HTTPOnly  bool       `json:"httpOnly"`
	Secure    bool       `json:"secure"`
	SameSite  string     `json:"sameSite,omitempty"`
	Partition *partition `json:"partitionKey,omitempty"`
	// Opaque marks a partition that no site has, and so no other browser can be given.
	Opaque bool `json:"partitionKeyOpaque,omitzero"`
}

type partition struct {
	Site              string `json:"topLevelSite"`
	CrossSiteAncestor bool   `json:"hasCrossSiteAncestor"`
}

type jar struct {
	Context string       `json:"browserContextId,omitempty"`
	Cookies []wireCookie `json:"cookies,omitempty"`
}

// getCookies returns those of a browser's context, in a steady order. An empty id is the default context.
func getCookies(ctx context.Context, browser cdp.Session, contextID string) ([]Cookie, error) {
	all, err := cdp.Call(ctx, browser, cdproto.Command[jar, jar]{Method: "Storage.getCookies"}, jar{Context: contextID})
	var cookies []Cookie
	for _, w := range all.Cookies {
		c := Cookie{
			Name: w.Name, Value: w.Value, Domain: w.Domain, Path: w.Path, Expires: w.Expires,
			HTTPOnly: w.HTTPOnly, Secure: w.Secure, SameSite: cmp.Or(w.SameSite, "Lax"),
		}
		if w.Partition != nil {
			c.PartitionKey, c.CrossSiteAncestor = w.Partition.Site, &w.Partition.CrossSiteAncestor
		}
		if !w.Opaque {
			cookies = append(cookies, c)
		}
	}
	slices.SortStableFunc(cookies, func(a, b Cookie) int {
		return cmp.Or(strings.Compare(a.Domain, b.Domain), strings.Compare(a.Path, b.Path), strings.Compare(a.Name, b.Name))
	})
	return cookies, err
}

// setCookies gives a context the cookies, and counts those that the browser refused.
func setCookies(ctx context.Context, browser cdp.Session, contextID string, cookies []Cookie) (refused int, err error) {
	// One a call, since a cookie that is refused fails its whole call.
	sets := make([]*cdp.Pending[cdproto.Empty], len(cookies))
	for i, c := range cookies {
		w := wireCookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite,
		}
		if c.PartitionKey != "" {
			w.Partition = &partition{c.PartitionKey, c.CrossSiteAncestor == nil || *c.CrossSiteAncestor}
		}
		sets[i] = cdp.Start(browser, cdproto.Command[jar, cdproto.Empty]{Method: "Storage.setCookies"}, jar{contextID, []wireCookie{w}})
	}
	for _, set := range sets {
		_, setErr := set.Wait(ctx)
		if _, answered := errors.AsType[*cdp.Error](setErr); answered {
			refused++
		} else {
			err = cmp.Or(err, setErr)
		}
	}
	return refused, err
}
