// Package storage moves cookies, localStorage and IndexedDB between a browser and a file in
// Playwright's storage state format. It must never move a site beyond the policy, or put any of a
// state's content in an error: all of it may be a sign-in.
package storage

import (
	"bytes"
	"encoding/json"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// maxBytes is the size of the largest state file, written or read.
const maxBytes = 16 << 20

// State is the content of a state file.
type State struct {
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
	// Secrets is set if a site stored a secret in the state. Playwright passes over the key.
	Secrets *Secrets `json:"tabrein_secrets,omitempty"`
	// Unsupported names the parts of the file that were passed over.
	Unsupported []string `json:"-"`
}

// Secrets names where calls had found the secrets, and never holds one.
type Secrets struct {
	Sources []credential.Source `json:"sources,omitempty"`
}

// Cookie is for the one host that Domain names, or, if that starts with a dot, for its subdomains too.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in seconds since 1970, or -1 for a session cookie.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey      string `json:"partitionKey,omitempty"`
	CrossSiteAncestor *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

// Origin is what one origin has stored. What pages chose stays raw JSON, since their strings may
// hold lone surrogates, which a Go string would lose.
type Origin struct {
	Origin       string     `json:"origin"`
	LocalStorage []item     `json:"localStorage"`
	IndexedDB    []database `json:"indexedDB,omitempty"`
}

// IsEmpty reports whether the origin has stored nothing.
func (o Origin) IsEmpty() bool { return len(o.LocalStorage) == 0 && len(o.IndexedDB) == 0 }

type item struct {
	Name  json.RawMessage `json:"name"`
	Value json.RawMessage `json:"value"`
}

type database struct {
	Name    string  `json:"name"`
	Version float64 `json:"version"`
	Stores  []store `json:"stores"`
}

type store struct {
	Name          string `json:"name"`
	AutoIncrement bool   `json:"autoIncrement"`
	keyPath
	Indexes []index  `json:"indexes"`
	Records []record `json:"records"`
}

type keyPath struct {
	KeyPath      *string  `json:"keyPath,omitempty"`
	KeyPathArray []string `json:"keyPathArray,omitempty"`
}

type index struct {
	Name string `json:"name"`
	keyPath
	MultiEntry bool `json:"multiEntry"`
	Unique     bool `json:"unique"`
}

// record has a key and a value as they are if JSON can hold them, and else encoded.
type record struct {
	Key          json.RawMessage `json:"key,omitempty"`
	KeyEncoded   json.RawMessage `json:"keyEncoded,omitempty"`
	Value        json.RawMessage `json:"value,omitempty"`
	ValueEncoded json.RawMessage `json:"valueEncoded,omitempty"`
}

// Marshal returns the state's file, unless Read would refuse that for its size.
func (s *State) Marshal() ([]byte, error) {
	// Playwright refuses null for a list.
	data, err := marshal(State{Cookies: append([]Cookie{}, s.Cookies...), Origins: append([]Origin{}, s.Origins...), Secrets: s.Secrets})
	if err == nil && (len(data) > maxBytes || len(s.Cookies) > maxCookies || len(s.Origins) > maxOrigins) {
		return nil, fault.Errorf(fault.LimitExceeded, "The state is over %d MiB, %d cookies or %d origins.",
			maxBytes>>20, maxCookies, maxOrigins).WithHint("Open the session with allowed_origins, or use a profile.")
	}
	return data, err
}

func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
