package scenario

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/policy"
)

// absolute returns an address in its normal form.
func absolute(what, input string) (string, error) {
	normal, err := policy.Address(input)
	if err != nil {
		return "", invalid("%s: %v.", what, err)
	}
	return normal, nil
}

// baseAddress reads a base as a folder, so that "login" against https://host/app is /app/login.
func baseAddress(what, input string) (string, error) {
	normal, err := absolute(what, input)
	if err != nil {
		return "", err
	}
	base, err := url.Parse(normal)
	if err != nil || base.Host == "" {
		return "", invalid("%s is not an HTTP address.", what).WithHint("Give one like http://localhost:3000.")
	}
	return base.JoinPath("/").String(), nil
}

// resolve reads input as a link on the page at base would be read. Without a base, and for localhost
// or a host with a port, it reads as tab_open's url.
func resolve(base, input string) (string, error) {
	input = strings.TrimSpace(input)
	head := input
	if end := strings.IndexAny(input, "/?#"); end >= 0 {
		head = input[:end]
	}
	hasBase := strings.HasPrefix(base, "http")
	switch {
	case strings.Contains(head, ":"), strings.EqualFold(head, "localhost"), !hasBase && strings.Contains(strings.Trim(head, "."), "."):
		return absolute("url", input)
	case !hasBase:
		return "", invalid("url is relative, and there is nothing to resolve it against.").WithHint("Pass --base-url, or give a whole address.")
	}
	parsed, err := url.Parse(base)
	if err == nil {
		parsed, err = parsed.Parse(input)
	}
	if err != nil {
		return "", invalid("url is malformed.").WithHint("Write a %% that stands for itself as %%25.")
	}
	return absolute("url", parsed.String())
}

// tidy makes a name one line, as it will be shown.
func tidy(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
