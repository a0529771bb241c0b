package recorder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
)

const (
	scenarioVersion = 1
	// minSoughtCharacters keeps a short password from being found in ordinary words.
	minSoughtCharacters = 8
)

// Scenario is a recording as a file for `tabrein test`.
type Scenario struct {
	JSON  []byte
	Steps int
	// Variables are those that must be set for a replay, to values that the session was given as text.
	Variables []string
	// Notes say how a replay will differ from the session.
	Notes []string
}

const holdsSecret = "it holds a secret as plain text"

func cannotExport(index int, kind, problem string) *fault.Error {
	return fault.Errorf(fault.UnsupportedFlow, "Step %d (%s) cannot be exported: %s.", index+1, kind, problem).
		WithHint("No file was written. Repeat the task in a new session, with that step done another way.")
}

// replayable returns a copy of the recording, each of whose steps can be replayed.
func (r *Recorder) replayable(start Start, vault *credential.Vault) (state, error) {
	s := r.cleared(start, vault)
	// A first navigation becomes the start, unless a note counts it as a step.
	if s.Start.URL == "" && len(s.Entries) > 1 && len(s.Notes) == 0 {
		if first := s.Entries[0]; first.Step.Type == "navigate" && first.Step.Expect == nil && first.Problem == "" {
			s.Start.URL, s.Entries = first.Step.URL, s.Entries[1:]
		}
	}
	if len(s.Entries) == 0 {
		return s, fault.Errorf(fault.InvalidArgument, "The session has done nothing that a scenario could replay.").
			WithHint("Act or verify first.")
	}
	for i, e := range s.Entries {
		if e.Problem != "" {
			return s, cannotExport(i, e.Step.Type, e.Problem)
		}
		if e.Step.Type == "navigate" && e.Step.URL == "" {
			s.Entries[i].Step.URL, s.Start.URL = cmp.Or(s.Start.URL, "about:blank"), ""
		}
	}
	return s, nil
}

func (s *Start) notes() []string {
	if s.Inherited == "" {
		return nil
	}
	return []string{"The session began with " + s.Inherited + ", which a replay will not have."}
}

// Export writes the recording. start counts only if it was not restored. Its error is a *fault.Error.
func (r *Recorder) Export(name string, start Start, place Place, vault *credential.Vault) (Scenario, error) {
	s, err := r.replayable(start, vault)
	if err != nil {
		return Scenario{}, err
	}
	out, origin := Scenario{Steps: len(s.Entries)}, s.ownOrigin()
	used := map[string]Source{}
	var steps, fragile []string
	for i, e := range s.Entries {
		if e.Step.Credential != "" {
			used[e.Step.Credential] = s.Credentials[e.Step.Credential]
		}
		if e.Fragile {
			fragile = append(fragile, strconv.Itoa(i+1))
		}
		steps = append(steps, "    "+e.Step.portable(origin, place).inFile())
	}
	declared := out.declare(used)
	out.Notes = append(out.Notes, s.Start.notes()...)
	if s.Full {
		out.note("The recording reached its limit (%d steps or %d KiB), so what came after step %d is missing.",
			maxSteps, maxBytes>>10, out.Steps)
	}
	if len(fragile) > 0 {
		out.note("These steps find their element by a position, class or count, which may differ with other data: %s.",
			strings.Join(fragile, ", "))
	}
	out.Notes = append(out.Notes, s.Notes...)

	s.Start.URL, s.Start.Inherited = playwright.Relative(cmp.Or(s.Start.URL, "about:blank"), origin), ""
	head := encode(struct {
		Version int    `json:"version"`
		Name    string `json:"name"`
		BaseURL string `json:"base_url,omitempty"`
		Start
		StepTimeoutMS int                               `json:"step_timeout_ms"`
		Credentials   map[string]credential.Declaration `json:"credentials,omitempty"`
	}{scenarioVersion, vault.RedactStrong(name), origin, *s.Start, place.patienceMS(), declared}, "  ")
	// One line a step, for people to read and edit.
	text := strings.TrimSuffix(head, "\n}") + ",\n  \"steps\": [\n" + strings.Join(steps, ",\n") + "\n  ]\n}\n"
	out.JSON = []byte(strings.ReplaceAll(text, "${", "$${"))
	return out, nil
}

func (out *Scenario) note(format string, args ...any) {
	out.Notes = append(out.Notes, fmt.Sprintf(format, args...))
}

// declare returns the credentials that the file must give, and says what the others need.
func (out *Scenario) declare(used map[string]Source) map[string]credential.Declaration {
	declared := map[string]credential.Declaration{}
	var configured []string
	for _, name := range slices.Sorted(maps.Keys(used)) {
		switch source := used[name]; {
		case source.Configured:
			configured = append(configured, name)
		case source.Literal:
			out.Variables = append(out.Variables, source.Env)
			fallthrough
		default:
			declared[name] = source.Declaration
		}
	}
	if len(configured) > 0 {
		out.note("A replay needs these credentials in its settings: %s.", strings.Join(configured, ", "))
	}
	return declared
}

func encode(value any, indent string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // Its types hold nothing that JSON cannot.
	return strings.TrimSuffix(out.String(), "\n")
}

// cleared returns a copy of the recording without the steps that hold a secret. That is judged now,
// because a value may be known for a secret only after a step has used it.
func (r *Recorder) cleared(start Start, vault *credential.Vault) state {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.state
	s.Start = new(*cmp.Or(s.Start, &start))
	s.Credentials, s.Tabs, s.Notes, s.Entries = maps.Clone(s.Credentials), slices.Clone(s.Tabs), slices.Clone(s.Notes), nil
	if r.holdsSecret(step{Action: protocol.Action{URL: s.Start.URL}}, vault) {
		s.Start.URL, s.Entries = "", []entry{broken("navigate", holdsSecret)}
	}
	for _, e := range r.withWaitingAnswer() {
		switch {
		case !r.holdsSecret(e.Step, vault):
			s.Entries = append(s.Entries, e)
		case e.Step.Type == "verify":
			s.leaveOut("a verify, because " + holdsSecret)
		default:
			s.Entries = append(s.Entries, broken(e.Step.Type, holdsSecret))
		}
	}
	if r.pending != "" {
		s.leaveOut("a " + r.pending + " that was under way when the run stopped")
	}
	return s
}

func (r *Recorder) holdsSecret(s step, vault *credential.Vault) bool {
	s.Credential = "" // Its name may well be its value: "password".
	if text := encode(s, ""); vault.RedactStrong(text) != text {
		return true
	}
	// A short word, such as "admin", also names a user. A typed one, such as "password", names fields and paths.
	isWord := func(text string) bool {
		return !strings.ContainsFunc(text, func(char rune) bool { return !unicode.IsLetter(char) })
	}
	isLong := func(text string) bool { return utf8.RuneCountInString(text) >= minSoughtCharacters }
	values, names := s.texts()
	for i, text := range slices.Concat(values, names) {
		for _, at := range vault.Locate(text) {
			if found := text[at[0]:at[1]]; !isWord(found) || isLong(found) {
				return true
			}
		}
		for password := range r.passwords {
			if isLong(password) && strings.Contains(text, password) && (!isWord(password) || i < len(values)) {
				return true
			}
		}
	}
	return false
}

// texts returns what the step types, sends or expects, and what it calls its elements and its address.
func (s step) texts() (values, names []string) {
	address, query, _ := strings.Cut(s.URL, "?")
	decodedAddress, _ := url.PathUnescape(address)
	decodedQuery, _ := url.QueryUnescape(query)
	values = slices.Concat([]string{s.Text, query, decodedQuery}, s.Values, textsIn(s.Args))
	names = []string{address, decodedAddress, s.Target, s.Selector, s.To}
	optional := []*string{s.Value, s.PromptText}
	for _, check := range append(slices.Clone(s.Checks), *cmp.Or(s.Expect, &protocol.Check{})) {
		optional, names = append(optional, check.Value, check.Contains), append(names, check.Target, check.Selector)
	}
	for _, text := range optional {
		if text != nil {
			values = append(values, *text)
		}
	}
	return values, names
}
