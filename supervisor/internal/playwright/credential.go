package playwright

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// Variable is the environment's name for a credential that has none.
func Variable(name string) string {
	return "TABREIN_SECRET_" + strings.Map(func(char rune) rune {
		if !isNameCharacter(char) {
			return '_'
		}
		return unicode.ToUpper(char)
	}, name)
}

func environment(name string) string {
	if name == "" || unicode.IsDigit(rune(name[0])) || strings.ContainsFunc(name, func(char rune) bool { return !isNameCharacter(char) }) {
		return "process.env[" + quote(name) + "]"
	}
	return "process.env." + name
}

// secret returns the code for a credential's value.
func (w *writer) secret(name string) string {
	c := w.Credentials[name]
	variable := c.Env
	if c.Env == "" || c.Key != "" {
		variable = Variable(name)
		// Names that differ only in their marks each get their own.
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(w.Credentials)), func(other string) bool { return Variable(other) != variable })
		variable += when(slices.Index(others, name) > 0, fmt.Sprint("_", slices.Index(others, name)+1))
	}
	w.variables[variable] = true
	w.note("Playwright does not keep a secret to its origins, nor out of its traces and reports.")
	if c.TOTP {
		return w.helper("oneTimeCode") + "(" + environment(variable) + "!)"
	}
	return environment(variable) + "!"
}

// signIn gives the context the HTTP passwords of the sites that the test opens.
func (w *writer) signIn() error {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(w.Credentials)) {
		c := w.Credentials[name]
		if c.Header+c.HTTPUser == "" || !w.opensOriginOf(c) {
			continue
		}
		if c.Header != "" {
			return Unsupported(fmt.Sprintf("The credential %q", name), "Playwright would send its header on to other origins after a redirect")
		}
		for _, origin := range c.Origins.Strings() {
			all = append(all, options("username: "+quote(c.HTTPUser), "password: "+w.secret(name), "origin: "+w.originCode(origin)))
		}
	}
	if len(all) > 0 {
		w.do("context.setHTTPCredentials(%s)", cmp.Or(when(len(all) == 1, all[0]), "["+arguments(all...)+"]"))
	}
	return nil
}

func (w *writer) opensOriginOf(c credential.Credential) bool {
	has := func(address string) bool {
		origin, ok := policy.OriginOf(address)
		return ok && c.Origins != nil && c.Origins.Has(origin)
	}
	return has(w.URL) || slices.ContainsFunc(w.Steps, func(s Step) bool { return has(s.URL) })
}
