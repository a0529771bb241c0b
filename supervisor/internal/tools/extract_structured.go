package tools

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/structured"
)

// maxCitedBytes bounds a quote in a text reply, which has the whole value already.
const maxCitedBytes = 40

type structuredArgs struct {
	onPage
	protocol.FieldsArgs
	Schema json.RawMessage `json:"schema" doc:"JSON Schema"`
}

// ExtractStructured is tab_extract_structured.
var ExtractStructured = Define(Spec{
	Name: "tab_extract_structured", Effect: Reads,
	Summary:    "Read fields as strictly typed JSON, with citations.",
	See:        []string{"#extracting"},
	Positional: []string{"fields"},
	Shell:      Help{Usage: "JSON|-", Examples: []string{`extract-structured '[{"name":"title","selector":"h1"}]'`}},
}, func(ctx context.Context, s *session.Session, in structuredArgs) (r structuredResult, err error) {
	if err := structured.CheckFields(in.Fields); err != nil {
		return r, err
	}
	var schema *structured.Schema
	if in.Schema != nil {
		schema, err = structured.Compile(in.Schema)
		if failure := fault.AsError(err, fault.InvalidArgument); failure != nil && failure.Reason == fault.SchemaInvalid {
			return r, failure.AddHint("The page was not read.")
		} else if err != nil {
			return r, err
		}
	}
	found, err := session.Ask(ctx, s, protocol.OpFields, in.FieldsArgs)
	if err != nil {
		return r, err
	}
	// Before anything is quoted, cut or respaced.
	for _, field := range found {
		for _, match := range field.Matches {
			if match.Text != nil {
				*match.Text = s.Vault().Redact(*match.Text)
			}
		}
	}
	if r.Result, err = structured.Build(in.Fields, found); err == nil && schema != nil {
		err = schema.Check(r.Data)
	}
	if failure := fault.AsError(err, fault.ActionFailed); failure != nil {
		return r, &fault.Error{Code: failure.Code, Message: escapeLookalikes(failure.Message), Hint: failure.Hint}
	}
	return r, nil
})

type structuredResult struct{ structured.Result }

func (r structuredResult) Render(w *Writer) {
	w.pageLine(w.filter.Own(string(r.Data)))
	url := ""
	for _, c := range r.Citations {
		if c.URL != url {
			url = c.URL
			w.Line("from %s:", w.clip(url, maxURLBytes))
		}
		w.Line("  %s", w.Sentence(fmt.Sprintf("%s: %s, match %d:", c.Pointer, c.Selector, c.MatchIndex),
			maxNoteBytes)+" "+w.clip(c.Quote, maxCitedBytes))
	}
}
