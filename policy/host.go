package policy

import (
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	// maxHostBytes is the longest name that DNS can hold.
	maxHostBytes = 253
	// maxRawHostBytes bounds the work of Punycode, which is quadratic.
	maxRawHostBytes = 4096
)

// normalHost follows the URL Standard's host parser, except that it refuses
// empty labels and punctuation, on which browsers and resolvers disagree.
func normalHost(raw string) (string, *Error) {
	switch {
	case raw == "":
		return "", &Error{"it has no host", "write one like https://app.example.com"}
	case len(raw) > maxRawHostBytes:
		return "", hostTooLong()
	case raw[0] == '[' || strings.Contains(raw, ":"):
		return normalIPv6(raw)
	}
	host, ok := toASCII(raw)
	name := strings.TrimSuffix(host, ".")
	if len(name) > maxHostBytes {
		return "", hostTooLong()
	}
	labels := strings.Split(name, ".")
	for _, label := range labels {
		ok = ok && consistsOf(label, "abcdefghijklmnopqrstuvwxyz0123456789-_")
	}
	if !ok {
		return "", &Error{"its host is not a valid name", "use letters, digits and hyphens, with single dots between them"}
	}
	if !isNumber(labels[len(labels)-1]) {
		return host, nil
	}
	addr, ok := parseIPv4(labels)
	if !ok {
		return "", &Error{"its host ends in a number but is not an IPv4 address", "write four numbers from 0 to 255"}
	}
	return addr.String(), nil
}

func hostTooLong() *Error {
	return &Error{fmt.Sprintf("its host is longer than %d bytes", maxHostBytes), "check for a missing slash"}
}

func toASCII(raw string) (string, bool) {
	host, err := url.PathUnescape(raw)
	if err != nil || !utf8.ValidString(host) {
		return "", false
	}
	if utf8.RuneCountInString(host) == len(host) {
		return strings.ToLower(host), true
	}
	// Tables from before Unicode 15.1 map a capital sharp s to "ss"; browsers no longer do.
	host = strings.ReplaceAll(host, "ẞ", "ß")
	host, err = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false),
		idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(host)
	return host, err == nil
}

func consistsOf(s, alphabet string) bool { return s != "" && strings.Trim(s, alphabet) == "" }

func isDecimal(s string) bool { return consistsOf(s, "0123456789") }

func isNumber(label string) bool {
	if hex, ok := strings.CutPrefix(label, "0x"); ok {
		return hex == "" || consistsOf(hex, "0123456789abcdef")
	}
	return isDecimal(label)
}

// parseIPv4 reads one to four decimal, octal or hexadecimal numbers, of which
// the last fills the remaining bytes: 0x7f.1 is 127.0.0.1.
func parseIPv4(parts []string) (netip.Addr, bool) {
	var ip [4]byte
	if len(parts) > len(ip) {
		return netip.Addr{}, false
	}
	for i, part := range parts {
		base, width := 10, 1
		if hex, ok := strings.CutPrefix(part, "0x"); ok {
			part, base = "0"+hex, 16
		} else if part[0] == '0' {
			base = 8
		}
		if i == len(parts)-1 {
			width = len(ip) - i
		}
		n, err := strconv.ParseUint(part, base, 8*width)
		if err != nil {
			return netip.Addr{}, false
		}
		for j := i + width - 1; j >= i; j-- {
			ip[j], n = byte(n), n>>8
		}
	}
	return netip.AddrFrom4(ip), true
}

func normalIPv6(raw string) (string, *Error) {
	inner, opened := strings.CutPrefix(raw, "[")
	inner, closed := strings.CutSuffix(inner, "]")
	addr, err := netip.ParseAddr(inner)
	if !opened || !closed || err != nil || !addr.Is6() || addr.Zone() != "" {
		return "", &Error{"its host is not valid", "write an IPv6 address in brackets and without a zone, like [::1]:8080"}
	}
	if addr.Is4In6() { // Go prints these with dots, a browser in hexadecimal
		b := addr.Unmap().As4()
		return fmt.Sprintf("::ffff:%x:%x", int(b[0])<<8|int(b[1]), int(b[2])<<8|int(b[3])), nil
	}
	return addr.String(), nil
}
