package storage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/policy"
)

const (
	maxCookies = 5000
	maxSources = 1000
	// maxOrigins bounds the time of a load, which visits each.
	maxOrigins = 256
	// maxExpiry is the end of the year 9999. A larger one is in milliseconds.
	maxExpiry = 253402300799
	// version is that of a file which names none, as none of Playwright's or ours does so far.
	version = 1

	formatHint = "Give a file that tab_state or Playwright's storageState() wrote."
)

// Read parses and checks a state file. Errors call it name.
func Read(name string, r io.Reader) (*State, error) {
	file, err := jsonfile.ReadFrom(name, r, maxBytes)
	if err != nil {
		return nil, fault.AsError(err, fault.InvalidArgument).WithHint(formatHint)
	}
	refuse := func(code fault.Code, pointer string, problem error) (*State, error) {
		place := cmp.Or(strings.ReplaceAll(strings.TrimPrefix(pointer, "/"), "/", "."), "the file")
		return nil, fault.Errorf(code, "%s:%d: %s %v.", name, file.Line(pointer), place, problem).WithHint(formatHint)
	}
	var top struct {
		Version                       float64
		Cookies, Origins, Credentials []json.RawMessage
		Secrets                       *Secrets `json:"tabrein_secrets"`
	}
	err = decode(file.JSON, &top)
	switch {
	case top.Version > version:
		return nil, fault.Errorf(fault.InvalidArgument, "%s is a state file of a newer version than %d.", name, version).
			WithHint("Upgrade Tabrein.")
	case err != nil:
		return refuse(fault.InvalidArgument, "", err)
	case top.Cookies == nil && top.Origins == nil:
		return refuse(fault.InvalidArgument, "", errors.New(`has neither "cookies" nor "origins"`))
	case len(top.Cookies) > maxCookies:
		return refuse(fault.LimitExceeded, "/cookies", fmt.Errorf("has more than %d entries", maxCookies))
	case top.Secrets != nil && len(top.Secrets.Sources) > maxSources:
		return refuse(fault.LimitExceeded, "/tabrein_secrets", fmt.Errorf("has more than %d entries", maxSources))
	case len(top.Origins) > maxOrigins:
		return refuse(fault.LimitExceeded, "/origins", fmt.Errorf("has more than %d entries", maxOrigins))
	}
	state := &State{Secrets: top.Secrets}
	if len(top.Credentials) > 0 {
		state.Unsupported = append(state.Unsupported, "passkeys (credentials)")
	}
	for i, raw := range top.Cookies {
		if err := state.addCookie(raw); err != nil {
			return refuse(fault.InvalidArgument, fmt.Sprintf("/cookies/%d", i), err)
		}
	}
	for i, raw := range top.Origins {
		if err := state.addOrigin(raw); err != nil {
			return refuse(fault.InvalidArgument, fmt.Sprintf("/origins/%d", i), err)
		}
	}
	return state, nil
}

// decode words its own errors, since the decoder's may quote a value.
func decode(raw []byte, into any) error {
	err := json.Unmarshal(raw, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := strings.TrimPrefix(wrong.Field, "Cookie.") // An embedded struct is no part of the file.
		return fmt.Errorf("has the wrong type of value for %q", strings.ToLower(field[:1])+field[1:])
	}
	if err != nil {
		return errors.New("is not a JSON object")
	}
	return nil
}

func (s *State) addCookie(raw []byte) error {
	var given struct {
		Cookie
		URL string `json:"url"`
	}
	if err := decode(raw, &given); err != nil {
		return err
	}
	var present struct{ Name, Value *string }
	if decode(raw, &present) != nil || present.Name == nil || present.Value == nil {
		return errors.New(`needs a "name" and a "value"`)
	}
	c := given.Cookie
	if address, err := url.Parse(given.URL); err == nil && c.Domain == "" {
		c.Domain, c.Secure = address.Host[:len(address.Host)-len(address.Port())], address.Scheme == "https"
		c.Domain, c.Path = strings.TrimSuffix(c.Domain, ":"), address.Path[:max(0, strings.LastIndexByte(address.Path, '/'))]
	}
	c.Domain, c.Path = strings.ToLower(strings.TrimSpace(c.Domain)), cmp.Or(c.Path, "/")
	sameSites := []string{"", "Strict", "Lax", "None"}
	sameSite := slices.IndexFunc(sameSites, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(c.SameSite)) })
	switch {
	case c.Host() == "" || strings.ContainsAny(c.Domain, "/ @"):
		return errors.New(`needs a "domain" such as example.com, or a "url"`)
	case sameSite < 0:
		return errors.New(`has a "sameSite" that is not Strict, Lax or None`)
	case c.Expires > maxExpiry:
		return errors.New(`has an "expires" that is not in seconds since 1970`)
	case c.Expires <= 0:
		c.Expires = -1
	}
	c.SameSite = sameSites[sameSite]
	s.Cookies = append(s.Cookies, c)
	return nil
}

func (s *State) addOrigin(raw []byte) error {
	var o Origin
	var other struct{ OPFS []json.RawMessage }
	if err := cmp.Or(decode(raw, &o), decode(raw, &other)); err != nil {
		return err
	}
	origin, err := policy.ParseOrigin(o.Origin)
	if err != nil {
		return errors.New(`needs an "origin" such as https://example.com`)
	}
	o.Origin = origin.String()
	if slices.ContainsFunc(s.Origins, func(seen Origin) bool { return seen.Origin == o.Origin }) {
		return errors.New("repeats an earlier origin")
	}
	isText := func(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '"' }
	for i, entry := range o.LocalStorage {
		if !isText(entry.Name) || !isText(entry.Value) {
			return fmt.Errorf(`needs strings as "name" and "value" in localStorage.%d`, i)
		}
	}
	for i, db := range o.IndexedDB {
		if db.Version < 1 {
			return fmt.Errorf(`needs a "version" of 1 or more in indexedDB.%d`, i)
		}
	}
	if files := "private files (opfs)"; len(other.OPFS) > 0 && !slices.Contains(s.Unsupported, files) {
		s.Unsupported = append(s.Unsupported, files)
	}
	s.Origins = append(s.Origins, o)
	return nil
}
