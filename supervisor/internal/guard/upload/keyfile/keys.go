package keyfile

import (
	"bytes"
	"crypto/x509"
	"slices"
)

const (
	privateKey = "a private key"
	keyStore   = "a store of keys"
	cookies    = "cookies"
	password   = "a password or token"

	// keyWindow is how far a key's first line of base64 may lie from its header.
	keyWindow = 400
)

// binaryKeys knows formats by how they begin.
func binaryKeys(data []byte) string {
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(data, []byte(p)) })
	}
	// The object identifiers of PKCS #7 data, and of encryption with a password in PKCS #5 and #12.
	const rsadsi = "\x2a\x86\x48\x86\xf7\x0d\x01"
	has := func(within int, part string) bool { return bytes.Contains(data[:min(len(data), within)], []byte(part)) }
	switch {
	case begins("\xfe\xed\xfe\xed", "\xce\xce\xce\xce\x00", "\x03\xd9\xa2\x9a", "kych\x00"): // JKS, JCEKS, KeePass, a keychain
		return keyStore
	case begins("openssh-key-v1\x00", "PuTTY-User-Key-File-"):
		return privateKey
	case begins("SQLite format 3\x00"):
		if has(len(data), "moz_cookies") || has(len(data), "host_key") && has(len(data), "encrypted_value") || has(len(data), "signon_realm") {
			return "a browser's cookies or passwords"
		}
	case !begins("\x30"): // an ASN.1 sequence
	case has(10, "\x02\x01\x03\x30") && has(32, rsadsi+"\x07\x01"):
		return keyStore
	case has(20, rsadsi+"\x05"), has(20, rsadsi+"\x0c\x01"), isDERKey(data):
		return privateKey
	}
	return ""
}

func isDERKey(data []byte) bool {
	// The checks of a huge RSA key would take long.
	if len(data) > 16<<10 {
		return false
	}
	_, pkcs8 := x509.ParsePKCS8PrivateKey(data)
	_, pkcs1 := x509.ParsePKCS1PrivateKey(data)
	_, sec1 := x509.ParseECPrivateKey(data)
	return pkcs8 == nil || pkcs1 == nil || sec1 == nil
}

var (
	keyHeader = pattern(`(?i)^-{4,5} ?BEGIN ([A-Z0-9 ]*PRIVATE KEY( BLOCK)?|OpenVPN Static key V1) ?-{4,5}`)
	// keyBody is base64 at the start of a line, also of one within a string.
	keyBody     = pattern(`(?:^|[\s"'>]|\\[nr])([A-Za-z0-9+/]{32,})`)
	base64Run   = pattern(`^[A-Za-z0-9+/]+`)
	issuedToken = pattern(`^(gh[pousr]_\w{36}|github_pat_\w{60}|glpat-[\w-]{20}|xox[abps]-[\w-]{24}|[sr]k_live_\w{20}|` +
		`sk-(ant|proj)-[\w-]{40}|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50}|AGE-SECRET-KEY-1\w{58})`)
)

// embeddedKeys finds keys and well-known tokens anywhere. Text that only names their form has none.
func embeddedKeys(text []byte) string {
	if keyHeader().Match(bytes.TrimSpace(text[:min(len(text), keyWindow)])) || hasPEMKey(text) {
		return privateKey
	}
	// "-----BEGIN" in base64, as in a kubeconfig.
	if anyAt(text, "LS0tLS1CRUdJT", func(rest []byte) bool {
		run := base64Run().Find(rest)
		inner, _ := fromBase64(run[:len(run)/4*4])
		return hasPEMKey(inner)
	}) {
		return privateKey
	}
	for _, prefix := range []string{"gh", "github_pat_", "glpat-", "xox", "sk_live_", "rk_live_", "sk-", "npm_", "pypi-", "AGE-SECRET-"} {
		if anyAt(text, prefix, func(rest []byte) bool {
			if prefix == "gh" && (len(rest) < 4 || rest[3] != '_') {
				return false // Too many words have these letters to try the pattern on each.
			}
			token := string(issuedToken().Find(rest))
			return isRandom(token) && !isPlaceholder(token)
		}) {
			return password
		}
	}
	return ""
}

func hasPEMKey(text []byte) bool {
	isKey := func(rest []byte) bool {
		header := keyHeader().Find(rest)
		if header == nil {
			return false
		}
		body, _, _ := bytes.Cut(rest[len(header):], []byte("----"))
		line := keyBody().FindSubmatch(body)
		return line != nil && !isPlaceholder(string(line[1][:32]))
	}
	return anyAt(text, "----BEGIN ", isKey) || anyAt(text, "---- BEGIN ", isKey) || anyAt(text, "----begin ", isKey)
}

// anyAt reports whether holds is true of the window that starts at some occurrence of prefix.
func anyAt(text []byte, prefix string, holds func(window []byte) bool) bool {
	for {
		i := bytes.Index(text, []byte(prefix))
		if i < 0 {
			return false
		}
		if holds(text[i:min(len(text), i+keyWindow)]) {
			return true
		}
		text = text[i+len(prefix):]
	}
}
