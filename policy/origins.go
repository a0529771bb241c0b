package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// MaxOrigins bounds a list of origins or resource origins.
const MaxOrigins = 256

// Origins is "*" or an immutable set of exact origins. The zero value allows
// nothing. Its JSON form is an array of strings.
type Origins struct {
	all  bool
	list []Origin
}

// Any returns the set of all origins.
func Any() Origins { return Origins{all: true} }

// ParseOrigins reads "*" alone, or exact origins. An empty list allows nothing.
func ParseOrigins(entries []string) (Origins, error) {
	if err := checkCount(entries); err != nil {
		return Origins{}, err
	}
	var s Origins
	for _, entry := range entries {
		if trim(entry) == "*" {
			s.all = true
			continue
		}
		o, err := ParseOrigin(entry)
		if err != nil {
			return Origins{}, err
		}
		if !slices.Contains(s.list, o) {
			s.list = append(s.list, o)
		}
	}
	if s.all && len(s.list) > 0 {
		return Origins{}, &Error{`the wildcard "*" allows everything, so the origins beside it would limit nothing`, "remove it or them"}
	}
	return s, nil
}

func checkCount(entries []string) error {
	if len(entries) > MaxOrigins {
		return &Error{fmt.Sprintf("too many origins: the list has %d and the limit is %d", len(entries), MaxOrigins), "shorten it"}
	}
	return nil
}

// IsAny reports whether the set is "*".
func (s Origins) IsAny() bool { return s.all }

// Has reports whether o is in the set. The zero Origin is in none.
func (s Origins) Has(o Origin) bool {
	return o.Host != "" && (s.all || slices.Contains(s.list, o))
}

// Strings returns the normalised entries in the order given. It is never nil.
func (s Origins) Strings() []string {
	if s.all {
		return []string{"*"}
	}
	out := make([]string, len(s.list))
	for i, o := range s.list {
		out[i] = o.String()
	}
	return out
}

// Equal reports whether both sets allow the same origins.
func (s Origins) Equal(other Origins) bool {
	_, err := s.Narrow(other)
	return err == nil && s.all == other.all && len(s.list) == len(other.list)
}

// Narrow returns to if it lies within s. Otherwise it returns the empty set
// and an error that names the first entry that asks for more.
func (s Origins) Narrow(to Origins) (Origins, error) {
	widens := func(entry string) error {
		return &Error{entry + " is outside the allowed origins, and a list can only narrow them", "leave it out, or have the operator allow it"}
	}
	if to.all && !s.all {
		return Origins{}, widens(`"*"`)
	}
	for _, o := range to.list {
		if !s.Has(o) {
			return Origins{}, widens(o.String())
		}
	}
	return to, nil
}

// MarshalJSON writes an array of strings.
func (s Origins) MarshalJSON() ([]byte, error) { return json.Marshal(s.Strings()) }

// UnmarshalJSON reads an array of strings, or one string such as "*".
func (s *Origins) UnmarshalJSON(data []byte) error { return unmarshalList(data, s, ParseOrigins) }

func unmarshalList[T any](data []byte, into *T, parse func([]string) (T, error)) error {
	if string(data) == "null" {
		return nil
	}
	entries := make([]string, 1)
	if json.Unmarshal(data, &entries[0]) != nil && json.Unmarshal(data, &entries) != nil {
		return errors.New(`origins must be "*" or an array of strings, like ["https://app.example.com"]`)
	}
	parsed, err := parse(entries)
	*into = parsed
	return err
}
