// Package scenario checks and replays scenario files, with their hooks and servers. It reaches a
// browser only through the catalog. It must never repeat a step, start a process before the whole
// suite is found valid, leave one running, or put a declared secret into a report.
package scenario

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

// formatVersion is the newest version of scenario files that can be read.
const formatVersion = 1

// document is a scenario file, once its matrix has been applied. The JSON Schema is made from it.
type document struct {
	Schema      string `json:"$schema"`
	Version     int    `json:"version" required:"true" min:"1" max:"1"`
	Name        string `json:"name" max:"200" doc:"Unique in a suite. The default is the file's name."`
	Description string `json:"description"`
	URL         string `json:"url" max:"16384" doc:"Where to start. A relative one resolves against base_url, --base-url or server.ready_url."`
	BaseURL     string `json:"base_url" max:"16384" doc:"Where the app is, unless --base-url moves it."`

	AllowedOrigins []string `json:"allowed_origins" doc:"Narrows the operator's list."`

	Credentials map[string]json.RawMessage `json:"credentials" max:"50" doc:"As in the settings. A relative file is beside the scenario."`

	Browser     json.RawMessage    `json:"browser" doc:"A configured name, a product, or a browser object as in the settings."`
	Viewport    *protocol.Viewport `json:"viewport"`
	Device      string             `json:"device" max:"100" doc:"iPhone 15, Pixel 8, iPad…"`
	ColorScheme string             `json:"color_scheme" enum:"light,dark"`
	Dialogs     string             `json:"dialogs" enum:"ask,accept,dismiss" doc:"With ask, each confirm or prompt needs a dialog step."`

	Server *serverSpec     `json:"server"`
	Hooks  hookSpecs       `json:"hooks"`
	Matrix json.RawMessage `json:"matrix" doc:"Names to lists of values, used as ${name}. Every combination is run."`

	ExpectFailure string          `json:"expect_failure" doc:"The scenario passes only if a step fails with this code."`
	TimeoutMS     int             `json:"timeout_ms" min:"1" max:"86400000" doc:"For all steps together; 300000 by default."`
	StepTimeoutMS int             `json:"step_timeout_ms" min:"1" max:"60000" doc:"The least that a step waits, even on an idle page."`
	Evidence      evidenceSetting `json:"evidence" enum:"failure,always,off" doc:"When to save a screenshot and diagnostics at the end."`

	Steps []json.RawMessage `json:"steps" required:"true" min:"1" max:"2000"`
}

type hookSpecs struct {
	Setup   *hookSpec `json:"setup" doc:"Runs first, once the server is ready."`
	Reset   *hookSpec `json:"reset" doc:"Runs after setup, before the browser opens."`
	Cleanup *hookSpec `json:"cleanup" doc:"Runs last, whatever happened."`
}

type hookSpec struct {
	Argv      []string  `json:"argv" required:"true" min:"1" doc:"A program and its arguments. There is no shell."`
	Env       variables `json:"env" doc:"All of its environment: names to pass on, or names with values."`
	TimeoutMS int       `json:"timeout_ms" min:"1" max:"3600000" doc:"30000 by default."`
}

type serverSpec struct {
	Argv      []string  `json:"argv" min:"1" doc:"A program and its arguments. Leave it out to wait for a server that something else starts."`
	Env       variables `json:"env" doc:"Added to the inherited environment, which lacks the secrets."`
	ReadyURL  string    `json:"ready_url" required:"true" doc:"Polled until it answers with a status under 404."`
	TimeoutMS int       `json:"timeout_ms" min:"1" max:"3600000" doc:"To become ready; 60000 by default."`
}

// variables holds NAME, to pass a variable on, and NAME=value.
type variables []string

func (*variables) SchemaType() string { return "array" }

func (v *variables) UnmarshalJSON(raw []byte) error {
	var pairs map[string]string
	if json.Unmarshal(raw, &pairs) == nil {
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			*v = append(*v, name+"="+pairs[name])
		}
	} else if json.Unmarshal(raw, (*[]string)(v)) != nil {
		return invalid("This is neither a list of names nor an object of strings.").
			WithHint(`Write ["PATH", "DATABASE_URL"] or {"MODE": "test"}.`)
	}
	for _, entry := range *v {
		name, _, _ := strings.Cut(entry, "=")
		if err := credential.CheckVariable(name); err != nil {
			return err
		}
	}
	return nil
}

// When evidence is saved at the end of a scenario.
const (
	EvidenceOnFailure = "failure"
	EvidenceAlways    = "always"
	EvidenceOff       = "off"
)

type evidenceSetting string

func (*evidenceSetting) SchemaType() string { return "string" }

func (e *evidenceSetting) UnmarshalJSON(raw []byte) error {
	switch word := strings.ToLower(strings.Trim(string(raw), `" `)); word {
	case EvidenceOnFailure, "on_failure", "on-failure":
		*e = EvidenceOnFailure
	case EvidenceAlways, "true":
		*e = EvidenceAlways
	case EvidenceOff, "never", "false":
		*e = EvidenceOff
	default:
		return invalid("The value is unknown.").WithHint("%s", schema.Suggest(word, []string{EvidenceOnFailure, EvidenceAlways, EvidenceOff}))
	}
	return nil
}

// onTab is in every step.
type onTab struct {
	Tab   string `json:"tab" doc:"\"first\", or a name that an earlier step gave with as. The step switches to it."`
	Index *int   `json:"index" min:"0" doc:"Which tab of a listing, from 0."`
}

type actionStep struct {
	protocol.Action
	onTab
}

type verifyStep struct {
	Type string `json:"type" required:"true" enum:"verify"`
	protocol.VerifyArgs
	onTab
}

type extractStep struct {
	Type string `json:"type" required:"true" enum:"extract"`
	protocol.ExtractArgs
	onTab
}

type dialogStep struct {
	Type string `json:"type" required:"true" enum:"dialog"`
	protocol.DialogArgs
}

type tabsStep struct {
	Type   string `json:"type" required:"true" enum:"tabs"`
	Action string `json:"action" enum:"list,new,switch,close,wait_popup"`
	URL    string `json:"url" max:"16384"`
	Query  string `json:"query" doc:"list: only tabs with this in their title or address."`
	As     string `json:"as" max:"100" doc:"Names the tab, or the listing, for later steps."`
	onTab
}

// expectable are the codes that expect_failure takes: all but CANCELLED, which is never the page's doing.
func expectable() []string {
	var names []string
	for _, code := range []fault.Code{
		fault.InvalidArgument, fault.LimitExceeded, fault.PolicyDenied, fault.OriginBlocked, fault.CredentialOrigin,
		fault.CredentialUnavailable, fault.SensitiveValue, fault.SessionNotFound, fault.SessionClosed, fault.TabNotFound,
		fault.FrameNotFound, fault.BrowserUnavailable, fault.ProfileInUse, fault.PageCrashed, fault.PageUnresponsive,
		fault.NavigationFailed, fault.CleanupIncomplete, fault.StaleSnapshot, fault.StaleReference, fault.NotFound,
		fault.AmbiguousTarget, fault.SelectorCount, fault.NotVisible, fault.Obscured, fault.Disabled, fault.ActionFailed,
		fault.PostconditionFailed, fault.CheckFailed, fault.DialogOpen, fault.UnsupportedFlow, fault.BatchTimeout,
		fault.CaptureTooLarge, fault.PDFTimeout, fault.SchemaMismatch, fault.TypeConversion, fault.MissingField,
		fault.TruncatedField, fault.ExtractionLimit, fault.ScriptFailed, fault.ProviderFailed, fault.WriteBlocked, fault.WriteHeld,
	} {
		names = append(names, string(code))
	}
	return names
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}
