package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
)

// expiredLongAgo is an Expires that makes the browser drop a cookie, and endsWithSession one that keeps it until it exits.
const expiredLongAgo, endsWithSession = 1, -1

// PageCookies are those that the browser sends to one origin while it is the top page, at any path.
type PageCookies struct {
	context *Context
	origin  policy.Origin
}

// CookiesOf refuses a page that is out of the session's reach, or that has no origin.
func (c *Context) CookiesOf(url string) (PageCookies, error) {
	origin, ok := policy.OriginOf(url)
	if !ok {
		return PageCookies{}, fault.Errorf(fault.ActionFailed, "This page has no origin, and so no cookies.").
			WithHint("Navigate to the site first.")
	}
	if decision := c.Conn.Policy().MayRead(url); !decision.Allow {
		return PageCookies{}, fault.Errorf(fault.OriginBlocked, "The page's cookies are out of reach: %s.", decision.Reason).
			WithHint("Navigate to an allowed origin.")
	}
	return PageCookies{c, origin}, nil
}

func (p PageCookies) has(c Cookie) bool {
	site, isPartitioned := policy.OriginOf(c.PartitionKey)
	return c.GoesTo(p.origin.Host) && (!c.Secure || p.origin.Scheme == "https" || p.origin.IsLoopback()) &&
		(!isPartitioned || strings.HasSuffix("."+p.origin.Host, "."+site.Host))
}

// List returns those of a name, or with nil all.
func (p PageCookies) List(ctx context.Context, name *string) ([]Cookie, error) {
	bounded, cancel := context.WithTimeout(ctx, p.context.Timeout)
	defer cancel()
	browser, contextID := p.context.Conn.Browser()
	cookies, err := getCookies(bounded, browser, contextID)
	return slices.DeleteFunc(cookies, func(c Cookie) bool { return !p.has(c) || name != nil && c.Name != *name }), p.explain(ctx, err)
}

// Set gives the value to each cookie of that name, which keeps its attributes. If there is none, it makes one for the host alone.
func (p PageCookies) Set(ctx context.Context, name, value string) error {
	cookies, err := p.List(ctx, &name)
	if err != nil {
		return err
	}
	if len(cookies) == 0 {
		host := p.origin.Host
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
		isSecure := p.origin.Scheme == "https" || strings.HasPrefix(name, "__Secure-") || strings.HasPrefix(name, "__Host-")
		cookies = []Cookie{{Name: name, Domain: host, Path: "/", Expires: endsWithSession, Secure: isSecure}}
	}
	for i := range cookies {
		cookies[i].Value = value
	}
	if !slices.ContainsFunc(cookies, p.has) {
		return errCookieRefused()
	}
	held, err := p.write(ctx, cookies, &name)
	if err == nil && (len(held) == 0 || slices.ContainsFunc(held, func(c Cookie) bool { return c.Value != value })) {
		return errCookieRefused()
	}
	return err
}

func errCookieRefused() error {
	return fault.Errorf(fault.InvalidArgument, "The browser does not take that cookie.").
		WithHint("Name and value have at most 4,096 bytes together, no semicolon and no space at either end; percent-encode the value.")
}

// Clear removes those of a name, or with nil all, and counts them.
func (p PageCookies) Clear(ctx context.Context, name *string) (int, error) {
	cookies, err := p.List(ctx, name)
	if err != nil {
		return 0, err
	}
	expired := slices.Clone(cookies)
	for i := range expired {
		expired[i].Expires = expiredLongAgo
	}
	held, err := p.write(ctx, expired, name)
	// One with a new value is the page's answer.
	stays := func(c Cookie) bool {
		return slices.ContainsFunc(cookies, func(was Cookie) bool { return was.Name == c.Name && was.Value == c.Value })
	}
	if err == nil && slices.ContainsFunc(held, stays) {
		err = fault.Errorf(fault.ActionFailed, "A cookie is still there; the page may have set it again.").WithHint("List the cookies.")
	}
	return len(cookies), err
}

// write sets the cookies, and reads back those of the name.
func (p PageCookies) write(ctx context.Context, cookies []Cookie, name *string) ([]Cookie, error) {
	bounded, cancel := context.WithTimeout(ctx, p.context.Timeout)
	defer cancel()
	browser, contextID := p.context.Conn.Browser()
	if _, err := setCookies(bounded, browser, contextID, cookies); err != nil {
		return nil, p.explain(ctx, err)
	}
	return p.List(ctx, name)
}

func (p PageCookies) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or[error](p.context.Ended(ctx),
		fault.Errorf(fault.BrowserUnavailable, "The browser did not answer about its cookies: %v.", err).WithHint("List them, then try again."))
}
