package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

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

// strict decodes JSON, and refuses unknown, repeated or wrongly cased names and invalid UTF-8.
func strict(raw []byte, into any) error {
	return strictjson.Unmarshal(raw, into, strictjson.RejectUnknownMembers(true))
}

// rule is an error with the message, unless it holds.
func rule(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func oneOf(field, value string, allowed ...string) error {
	return rule(slices.Contains(allowed, value), "%s is %q, not one of %q", field, value, allowed)
}

func plain(field, value string) error {
	return rule(regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString(value), "%s %q does not match ^[a-zA-Z0-9_-]{1,64}$", field, value)
}

func checkImage(mediaType string, data []byte) error {
	actual := http.DetectContentType(data)
	return errors.Join(
		oneOf("an image's type", actual, "image/png", "image/jpeg", "image/gif", "image/webp"),
		rule(mediaType == "" || mediaType == actual, "an image is %s, not %s", actual, mediaType),
	)
}

func checkTools(tools []Tool) error {
	var problems []error
	for i, tool := range tools {
		var root object
		_ = json.Unmarshal(tool.Schema, &root)
		problems = append(problems,
			plain("a tool's name", tool.Name),
			rule(!slices.ContainsFunc(tools[:i], func(other Tool) bool { return other.Name == tool.Name }), "two tools are named %s", tool.Name),
			rule(root["type"] == "object", "the schema of %s is not of an object", tool.Name),
			rule(root["oneOf"] == nil && root["anyOf"] == nil && root["allOf"] == nil, "the schema of %s is a union", tool.Name),
			eachSchema(root, func(s object) error {
				return rule(s["type"] != "array" || s["items"] != nil, "an array of %s has no items", tool.Name)
			}),
		)
	}
	return errors.Join(problems...)
}

// eachSchema checks a schema, its items and its properties.
func eachSchema(value any, check func(object) error) error {
	schema, ok := value.(object)
	if !ok {
		return nil
	}
	problems := []error{check(schema), eachSchema(schema["items"], check)}
	properties, _ := schema["properties"].(object)
	for _, property := range properties {
		problems = append(problems, eachSchema(property, check))
	}
	return errors.Join(problems...)
}

// checkPairs wants each call answered once, before anything else is said, and no other results.
func checkPairs(messages []Message) error {
	var open, used []string
	for _, m := range messages {
		if m.Role == "tool" {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return fmt.Errorf("the result for %q answers no call of the turn before it", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
		} else if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			if slices.Contains(used, call.ID) {
				return fmt.Errorf("two calls have the id %q", call.ID)
			}
			open, used = append(open, call.ID), append(used, call.ID)
		}
	}
	return errors.Join(rule(len(messages) > 0, "there are no messages"),
		rule(len(open) == 0, "the calls %q have no results directly after them", open))
}

// argumentsObject is for APIs whose arguments are an object, whatever the model wrote.
func argumentsObject(arguments string) json.RawMessage {
	var fields object
	if json.Unmarshal([]byte(arguments), &fields) != nil || fields == nil {
		return encode(object{"malformed": arguments})
	}
	return json.RawMessage(arguments)
}
