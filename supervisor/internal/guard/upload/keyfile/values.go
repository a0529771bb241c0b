package keyfile

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"
)

// proof is how much a value must look like a secret, beside having a secret's name.
type proof int

const (
	// anyValue is for dotenv files and the like, whose PASSWORD is one whatever it says.
	anyValue proof = iota
	// noWord is for formats that also hold labels and their translations.
	noWord
	// randomValue is for templates, and for names that also mean other things.
	randomValue
)

var (
	// These match a name in lower case, with nothing between its words.
	sureName = pattern(`(password|passwd|passphrase|secret(keybase)?|(api|secret|access|private|encryption|signing|master|account)key|` +
		`(auth|access|refresh|session|api|bearer|bot|id)token|clientkeydata)$`)
	vagueName    = pattern(`(token|pwd|auth|authorization|credentials?)$`)
	harmlessName = pattern(`(page|next|continuation|sync|csrf|xsrf|cancel|cancellation)token$|(by|com|sur|over|under)pass$|public|publishable`)

	placeholder = pattern(`(?i)^(\$[{(]|\$[a-z_]+$|[<{\[]|%.*%$|[~.]*/[\w./-]*$|\w+://|` +
		`(true|false|null|none|nil|yes|no|on|off|undefined|string)$)|` +
		`your|example|sample|dummy|placeholder|redacted|change.?(me|this|it)|replace|insert|todo|[_ -]here$|xxxx|\*\*\*|\.\.\.|…|«|0{8}`)
	// code is a call, a subscript or a dotted name, which stand for a value in a program.
	code            = pattern(`^[A-Za-z_][\w.]*[(\[]|^[A-Za-z_]+(\.[A-Za-z_]\w*)+;?$`)
	addressPassword = pattern(`^[a-z][a-z0-9+:.-]*://[^\s/:@]*:([^\s/@]+)@`)
	// connectionPassword is in a list such as "Server=db;Password=…".
	connectionPassword = pattern(`(?i);\s*(?:password|pwd|accountkey|sharedaccesskey)=([^;]+)`)
)

func isPlaceholder(value string) bool { return value == "" || placeholder().MatchString(value) }

// isRandom takes a long run of letters and digits without a space.
func isRandom(value string) bool {
	return len(value) >= 16 && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter) &&
		!strings.ContainsFunc(value, isProse) && !strings.HasPrefix(value, "0x")
}

func isProse(r rune) bool { return r <= ' ' || r > '~' }

func (p proof) accepts(value string) bool {
	switch {
	case p == randomValue && !isRandom(value):
		return false
	case p == noWord && (len(value) < 6 || strings.ContainsFunc(value, isProse)):
		return false
	case p == noWord && !strings.ContainsAny(value, "0123456789") && (len(value) < 16 || namesItself(value)):
		return false
	}
	return !isPlaceholder(value) && !code().MatchString(value)
}

// namesItself takes a label such as "Passwortbestaetigung", or a key such as "enter_new_password".
func namesItself(value string) bool {
	return strings.Contains(strings.ToLower(value), "passw") || !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// mayNameSecret is a quick first test of a squeezed name, since a file may have millions.
func mayNameSecret(name string) bool {
	for _, part := range []string{"pass", "pwd", "secret", "key", "token", "auth", "credential"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// isSecret judges a named value.
func isSecret(name, value string, p proof) bool {
	if strings.Contains(value, "://") && strings.Contains(value, "@") {
		if m := addressPassword().FindStringSubmatch(value); m != nil && p.accepts(m[1]) {
			return true
		}
	}
	if strings.Contains(value, ";") && strings.Contains(value, "=") {
		if m := connectionPassword().FindStringSubmatch(value); m != nil && p.accepts(m[1]) {
			return true
		}
	}
	switch name = squeeze(name); {
	case !mayNameSecret(name) || harmlessName().MatchString(name):
		return false
	case name == "auth" && isBasicAuth(value):
		return true
	case sureName().MatchString(name):
		return p.accepts(value)
	case p == anyValue && (strings.HasSuffix(name, "token") || strings.HasSuffix(name, "pass")):
		return noWord.accepts(value)
	case vagueName().MatchString(name), p == anyValue && strings.HasSuffix(name, "key"):
		return randomValue.accepts(strings.TrimPrefix(strings.TrimPrefix(value, "Bearer "), "Basic "))
	}
	return false
}

// isBasicAuth takes "user:password" in base64, as Docker and npm keep it.
func isBasicAuth(value string) bool {
	plain, err := base64.StdEncoding.DecodeString(value)
	return err == nil && len(plain) > 4 && utf8.Valid(plain) && strings.Contains(string(plain), ":")
}
