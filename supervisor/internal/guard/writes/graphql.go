package writes

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const (
	// maxQueryBytes and maxQueryTokens bound the parser's work. A longer query is a write.
	maxQueryBytes  = 256 << 10
	maxQueryTokens = 20_000
)

// isGraphQLQuery reports whether a POST has one GraphQL document, all of whose operations are queries,
// and nothing by which a server might choose another.
func (r Request) isGraphQLQuery() bool {
	query, err := r.query()
	if err != nil || r.IsPartial || len(r.Body) > maxQueryBytes || r.Header.Get("Content-Encoding") != "" {
		return false
	}
	for name := range query {
		if namesDocument(name) {
			return false
		}
	}
	mediaType, params := r.contentType()
	if charset := params["charset"]; charset != "" && !strings.EqualFold(charset, "utf-8") {
		return false
	}
	switch mediaType {
	case "application/graphql":
		return hasOnlyQueries(string(r.Body))
	case "application/json":
		return hasOnlyQueries(documentIn(r.Body))
	}
	return false
}

// namesDocument reports whether a parameter or extension gives a document, or the id of a stored one.
func namesDocument(name string) bool {
	name = strings.ToLower(name)
	return name == "id" || name == "extensions" || slices.ContainsFunc([]string{"query", "doc", "hash", "persist"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}

// documentIn returns "" for a batch, a persisted query, and an object with a member that is unknown or given twice.
func documentIn(body []byte) string {
	var call struct {
		Query         string                    `json:"query"`
		OperationName string                    `json:"operationName"`
		Variables     jsontext.Value            `json:"variables"`
		Extensions    map[string]jsontext.Value `json:"extensions"`
	}
	if json.Unmarshal(body, &call, json.RejectUnknownMembers(true)) != nil {
		return ""
	}
	for name := range call.Extensions {
		if namesDocument(name) {
			return ""
		}
	}
	return call.Query
}

func hasOnlyQueries(text string) bool {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxQueryTokens)
	return err == nil && len(document.Operations) > 0 &&
		!slices.ContainsFunc(document.Operations, func(o *ast.OperationDefinition) bool { return o.Operation != ast.Query })
}
