package journal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// A GraphQL server answers 200 and lists what went wrong in the body.

var graphQLCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bquery"?\s*[:=]\s*"?(?:\s|\\[nrt])*` +
		`(?:query\b|mutation\b|subscription\b|fragment\b|\{\s*(?:\\n\s*)*[A-Za-z_]|#)`)
})

func isGraphQL(address, body string) bool {
	path, query, _ := strings.Cut(address, "?")
	if decoded, err := url.QueryUnescape(query); err == nil {
		query = decoded
	}
	sent := query + "\n" + body
	return strings.Contains(strings.ToLower(path), "graphql") || strings.Contains(sent, "persistedQuery") ||
		strings.Contains(sent, "query") && graphQLCall().MatchString(sent)
}

type graphQLReply struct {
	Errors []struct {
		Message string `json:"message"`
		Path    []any  `json:"path"`
	} `json:"errors"`
}

// graphQLErrors returns the messages in a reply, or in a batch of them, each with the field that it is about.
func graphQLErrors(body string) string {
	if !strings.Contains(body, `"errors"`) {
		return ""
	}
	if !strings.HasPrefix(strings.TrimSpace(body), "[") {
		body = "[" + body + "]"
	}
	var replies []graphQLReply
	if json.Unmarshal([]byte(body), &replies) != nil {
		return ""
	}
	var messages []string
	for _, reply := range replies {
		for _, e := range reply.Errors {
			path := make([]string, len(e.Path))
			for i, step := range e.Path {
				path[i] = fmt.Sprint(step)
			}
			message := cmp.Or(e.Message, "an error without a message")
			if len(path) > 0 {
				message += " (at " + strings.Join(path, ".") + ")"
			}
			messages = append(messages, message)
		}
	}
	return strings.Join(messages, "; ")
}
