// Package fault is the error that users see. Code tells errors apart by their fields, and never by their sentences.
package fault

import (
	"errors"
	"fmt"
	"slices"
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

// Error is a failure as users see it: what happened, and what to do next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// Errorf returns an error whose message says what happened, as one or more sentences.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of e that ends in the next step to take.
func (e *Error) WithHint(format string, args ...any) *Error {
	return &Error{Code: e.Code, Message: e.Message, Hint: fmt.Sprintf(format, args...)}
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
