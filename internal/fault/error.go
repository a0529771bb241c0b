// Package fault is the error that users see. Code tells errors apart by their fields, and never by their sentences.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Code names a kind of failure. Programs match on it, so a code is never renamed.
type Code string

// The codes, as docs/errors.md explains them.
const (
	InvalidArgument       Code = "INVALID_ARGUMENT"
	LimitExceeded         Code = "LIMIT_EXCEEDED"
	PolicyDenied          Code = "POLICY_DENIED"
	OriginBlocked         Code = "ORIGIN_BLOCKED"
	CredentialOrigin      Code = "CREDENTIAL_ORIGIN"
	CredentialUnavailable Code = "CREDENTIAL_UNAVAILABLE"
	WriteBlocked          Code = "WRITE_BLOCKED"
	WriteHeld             Code = "WRITE_HELD"
	SensitiveValue        Code = "SENSITIVE_VALUE"

	SessionNotFound    Code = "SESSION_NOT_FOUND"
	SessionClosed      Code = "SESSION_CLOSED"
	TabNotFound        Code = "TAB_NOT_FOUND"
	FrameNotFound      Code = "FRAME_NOT_FOUND"
	BrowserUnavailable Code = "BROWSER_UNAVAILABLE"
	ProfileInUse       Code = "PROFILE_IN_USE"
	PageCrashed        Code = "PAGE_CRASHED"
	PageUnresponsive   Code = "PAGE_UNRESPONSIVE"
	NavigationFailed   Code = "NAVIGATION_FAILED"
	CleanupIncomplete  Code = "CLEANUP_INCOMPLETE"

	StaleSnapshot       Code = "STALE_SNAPSHOT"
	StaleReference      Code = "STALE_REFERENCE"
	NotFound            Code = "NOT_FOUND"
	AmbiguousTarget     Code = "AMBIGUOUS_TARGET"
	SelectorCount       Code = "SELECTOR_COUNT"
	NotVisible          Code = "NOT_VISIBLE"
	Obscured            Code = "OBSCURED"
	Disabled            Code = "DISABLED"
	ActionFailed        Code = "ACTION_FAILED"
	PostconditionFailed Code = "POSTCONDITION_FAILED"
	CheckFailed         Code = "CHECK_FAILED"
	DialogOpen          Code = "DIALOG_OPEN"
	UnsupportedFlow     Code = "UNSUPPORTED_FLOW"
	BatchTimeout        Code = "BATCH_TIMEOUT"
	Cancelled           Code = "CANCELLED"

	HumanInControl Code = "HUMAN_IN_CONTROL"

	CaptureTooLarge Code = "CAPTURE_TOO_LARGE"
	PDFTimeout      Code = "PDF_TIMEOUT"
	SchemaMismatch  Code = "SCHEMA_MISMATCH"
	TypeConversion  Code = "TYPE_CONVERSION"
	MissingField    Code = "MISSING_FIELD"
	TruncatedField  Code = "TRUNCATED_FIELD"
	ExtractionLimit Code = "EXTRACTION_LIMIT"
	ScriptFailed    Code = "SCRIPT_FAILED"
	ProviderFailed  Code = "PROVIDER_FAILED"
)

// Reason tells apart the failures of one code, where some caller treats them differently.
type Reason string

// The reasons. Other versions send them over the shell's socket, so one is never renamed.
const (
	// NothingRequested is a move through history that found no page, or only the response to a POST, which is not sent again.
	NothingRequested Reason = "nothing_requested"
	// VariableUnset is a credential whose environment variable is missing.
	VariableUnset Reason = "variable_unset"
	// NoCredentials is a credential that was asked for where none is configured or bound.
	NoCredentials Reason = "no_credentials"
	// SchemaInvalid is a JSON Schema that breaks the rules of its draft.
	SchemaInvalid Reason = "schema_invalid"
	// FieldMissing is an action that lacks a field which it needs.
	FieldMissing Reason = "field_missing"
	// PictureUnreadable is a picture to compare with that is no whole PNG, or too large.
	PictureUnreadable Reason = "picture_unreadable"
	// ContextFull is a conversation that is too long for its model.
	ContextFull Reason = "context_full"
	// BrowserTooOld is a browser that is built on a Chromium before the oldest supported one.
	BrowserTooOld Reason = "browser_too_old"
)

// Error is a failure as users see it: what happened, and what to do next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	Detail  `json:"-"`

	// Message is Argument, joint and problem, if the error has an Argument.
	joint, problem string
}

// Detail is what code may know of an error beside its Code. Users never see it, so it travels beside a reply's JSON.
type Detail struct {
	Reason Reason `json:"reason,omitempty"`
	// Argument is the path, flag or place in a file that is at fault, such as actions[2].key or --config.
	Argument string `json:"argument,omitempty"`
	// Step counts from 1 to the action for which a whole batch was refused. It is 0 for none.
	Step int `json:"step,omitempty"`
}

// Errorf returns an error whose message says what happened, as one or more sentences.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithMessage returns a copy of e that tells in other words what happened.
func (e *Error) WithMessage(format string, args ...any) *Error {
	return &Error{Code: e.Code, Message: fmt.Sprintf(format, args...), Hint: e.Hint, Detail: Detail{Reason: e.Reason}}
}

// WithHint returns a copy of e that ends in the next step to take.
func (e *Error) WithHint(format string, args ...any) *Error {
	changed := *e
	changed.Hint = fmt.Sprintf(format, args...)
	return &changed
}

// AddHint returns a copy of e whose hint goes on with another sentence.
func (e *Error) AddHint(format string, args ...any) *Error {
	return e.WithHint("%s", strings.TrimSpace(e.Hint+" "+fmt.Sprintf(format, args...)))
}

// Because returns a copy of e with the reason.
func (e *Error) Because(reason Reason) *Error {
	changed := *e
	changed.Reason = reason
	return &changed
}

// At returns a copy of e that blames an argument, as in "url: The address is empty."
func (e *Error) At(argument string) *Error { return e.blame(argument, ": ", e.Message) }

// About is At for a message that the argument is the subject of, as in "url is required."
func (e *Error) About(argument string) *Error { return e.blame(argument, " ", e.Message) }

// InStep returns a copy of e that refuses a batch for its action of this index.
func (e *Error) InStep(index int) *Error {
	refusal := e.At(StepPath(index))
	refusal.Step = index + 1
	return refusal
}

// StepPath is the Argument of a batch's action.
func StepPath(index int) string { return fmt.Sprintf("actions[%d]", index) }

// Within returns e for a reader who gave only the argument at path, and knows nothing of what holds it.
func (e *Error) Within(path string) *Error {
	if inner, found := strings.CutPrefix(e.Argument, path+"."); found {
		return e.blame(inner, e.joint, e.problem)
	}
	if e.Argument == path {
		return e.blame("", "", e.problem)
	}
	return e
}

func (e *Error) blame(argument, joint, problem string) *Error {
	changed := *e
	changed.Argument, changed.joint, changed.problem, changed.Message = argument, joint, problem, argument+joint+problem
	return &changed
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return string(e.Code) + ": " + e.Message
	}
	return string(e.Code) + ": " + e.Message + " " + e.Hint
}

// AsError returns the Error in err's chain, or wraps err under the fallback code. Nil stays nil.
func AsError(err error, fallback Code) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return Errorf(fallback, "%v.", err)
}

// HasCode reports whether err is an Error with one of the codes.
func HasCode(err error, codes ...Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known != nil && slices.Contains(codes, known.Code)
}
