package policy

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxAddressBytes bounds an address that a caller asks to open.
	MaxAddressBytes = 32 << 10
	// maxEchoRunes bounds how much of a bad input an error repeats.
	maxEchoRunes = 80
)

// Address turns what a caller asks to open into the URL to give the browser.
// The origin is rewritten in its normal form, so that every URL parser finds
// the same host; the path, query and fragment stay as they were.
func Address(input string) (string, error) {
	if len(input) > MaxAddressBytes {
		what := fmt.Sprintf("cannot open the address: it has %d bytes and the limit is %d", len(input), MaxAddressBytes)
		return "", &Error{what, "use a shorter one"}
	}
	s := trim(input)
	if strings.EqualFold(s, "about:blank") {
		return "about:blank", nil
	}
	o, tail, err := parseAddress(s)
	if err != nil {
		return "", err.after("cannot open " + describe(s, "the address"))
	}
	return o.String() + "/" + strings.TrimPrefix(tail, "/"), nil
}

func parseAddress(s string) (o Origin, tail string, err *Error) {
	scheme, rest := cutScheme(s)
	implied := scheme == "" || startsWithHost(s)
	if implied {
		scheme, rest = "https", "//"+s
	}
	rest, slashes := strings.CutPrefix(rest, "//")
	authority, tail := cutAuthority(rest)
	switch {
	case s == "":
		err = &Error{"it is empty", "give one like https://app.example.com"}
	case !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl):
		err = &Error{"it holds a tab, line break or other byte that is not text", "remove or percent-encode it"}
	case !isWebScheme(scheme):
		err = &Error{"only http, https and about:blank can be opened", "serve local content over HTTP, or give tab_open its path as file"}
	case strings.Contains(authority, "@"):
		err = &Error{"it has user info", "remove everything up to the @, and sign in with a credential"}
	case strings.Contains(authority, `\`):
		err = &Error{"it has a backslash by its host", "use forward slashes"}
	case !slashes:
		err = &Error{"two slashes must follow its scheme", "start it with " + scheme + "://"}
	default:
		o, err = newOrigin(scheme, authority)
	}
	if err == nil && implied && o.IsLoopback() {
		o, err = newOrigin("http", authority)
	}
	return o, tail, err
}

// startsWithHost tells "localhost:3000" and "user:password@host", which have
// no scheme, from "javascript:1".
func startsWithHost(s string) bool {
	word, rest := cutScheme(s)
	switch word {
	case "http", "https", "about", "blob", "chrome", "data", "devtools", "file", "filesystem",
		"ftp", "javascript", "mailto", "sms", "tel", "view-source", "ws", "wss":
		return false
	}
	if strings.HasPrefix(rest, "//") {
		return false
	}
	port, _ := cutAuthority(rest)
	return isDecimal(port) || strings.Contains(port, "@") || strings.Contains(word, ".") || word == "localhost"
}

// trim drops what copying from a file or terminal leaves at either end.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// describe names bad input for an error by its scheme and host alone: the rest
// may hold a token. A password may hold a slash, so any @ hides everything.
func describe(s, otherwise string) string {
	if s == "" || strings.Contains(s, "@") {
		return otherwise
	}
	scheme, rest := cutScheme(s)
	rest, slashes := strings.CutPrefix(rest, "//")
	_, tail := cutAuthority(rest)
	if scheme != "" && !slashes && !startsWithHost(s) {
		tail = rest
	}
	shown := fmt.Sprintf("%.*s", maxEchoRunes, s[:len(s)-len(tail)])
	switch {
	case shown == "":
		return otherwise
	case shown != s:
		shown += "…"
	}
	return strconv.Quote(shown)
}
