package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	strictjson "github.com/go-json-experiment/json"
)

type object = map[string]any

func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

// checker collects the reasons for which a vendor would refuse a request.
type checker struct {
	Quirks
	err     error
	refusal *Reply
	// cache holds the prefixes that Anthropic has been asked to keep.
	cache *sync.Map
}

func (c *checker) add(err error) { c.err = errors.Join(c.err, err) }

// strict decodes JSON, and refuses unknown, repeated or wrongly cased names and invalid UTF-8.
func (c *checker) strict(raw []byte, into any) {
	c.add(strictjson.Unmarshal(raw, into, strictjson.RejectUnknownMembers(true)))
}

// rule adds the message, unless it holds.
func (c *checker) rule(holds bool, format string, args ...any) {
	if !holds {
		c.add(fmt.Errorf(format, args...))
	}
}

func (c *checker) oneOf(field, value string, allowed ...string) {
	c.rule(slices.Contains(allowed, value), "%s is %q, not one of %q", field, value, allowed)
}

func (c *checker) plain(field, value string) {
	const pattern = `^[a-zA-Z0-9_-]{1,64}$`
	c.rule(regexp.MustCompile(pattern).MatchString(value), "%s %q does not match %s", field, value, pattern)
}

// post checks what every HTTP API wants. An empty header is not looked at.
func (c *checker) post(r *http.Request, path, header, want string) {
	c.rule(r.Method == http.MethodPost && r.URL.Path == path, "there is no %s %s", r.Method, r.URL.Path)
	c.rule(strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"), "the content type is not JSON")
	c.rule(header == "" || r.Header.Get(header) == want, "the header %s does not hold the key", header)
}

func (c *checker) image(mediaType string, data []byte) {
	actual := http.DetectContentType(data)
	c.oneOf("an image's type", actual, "image/png", "image/jpeg", "image/gif", "image/webp")
	c.rule(mediaType == "" || mediaType == actual, "an image is %s, not %s", actual, mediaType)
}

func (c *checker) tools(tools []Tool) {
	named := map[string]bool{}
	for _, tool := range tools {
		root := object{"type": "object"} // A tool without arguments needs no schema.
		_ = json.Unmarshal(tool.Schema, &root)
		c.plain("a tool's name", tool.Name)
		c.rule(!named[tool.Name], "two tools are named %s", tool.Name)
		named[tool.Name] = true
		c.rule(root["type"] == "object", "the schema of %s is not of an object", tool.Name)
		c.rule(root["oneOf"] == nil && root["anyOf"] == nil && root["allOf"] == nil, "the schema of %s is a union", tool.Name)
		eachSchema(root, func(s object) {
			c.rule(s["type"] != "array" || s["items"] != nil, "an array of %s has no items", tool.Name)
		})
	}
}

// eachSchema visits a schema, its items and its properties.
func eachSchema(value any, visit func(object)) {
	schema, ok := value.(object)
	if !ok {
		return
	}
	visit(schema)
	eachSchema(schema["items"], visit)
	properties, _ := schema["properties"].(object)
	for _, property := range properties {
		eachSchema(property, visit)
	}
}

// pairs wants each call answered once, before anything else is said, and no other results.
func (c *checker) pairs(messages []Message) {
	var open, used []string
	for _, m := range messages {
		if m.Role == "tool" {
			c.rule(slices.Contains(open, m.CallID), "the result for %q answers no call of the turn before it", m.CallID)
			open = slices.DeleteFunc(open, func(id string) bool { return id == m.CallID })
		} else if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			c.rule(!slices.Contains(used, call.ID), "two calls have the id %q", call.ID)
			open, used = append(open, call.ID), append(used, call.ID)
		}
	}
	c.rule(len(messages) > 0, "there are no messages")
	c.rule(len(open) == 0, "the calls %q have no results directly after them", open)
}

// argumentsObject is for APIs whose arguments are an object, whatever the model wrote.
func argumentsObject(arguments string) json.RawMessage {
	var fields object
	if json.Unmarshal([]byte(arguments), &fields) != nil || fields == nil {
		return encode(object{"malformed": arguments})
	}
	return json.RawMessage(arguments)
}
