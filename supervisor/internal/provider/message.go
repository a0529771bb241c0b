package provider

import "encoding/json"

// The roles of a Message.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// Why a reply ended.
const (
	StopDone    = "done"
	StopCutOff  = "cut_off"
	StopRefused = "refused"
)

// Message is one turn, in a form that suits every provider. Checkpoints and chats store it, so
// its JSON names never change.
type Message struct {
	Role    string  `json:"role"`
	Text    string  `json:"text,omitempty"`
	Images  []Image `json:"images,omitempty"`   // of a user or a tool
	Calls   []Call  `json:"calls,omitempty"`    // of the assistant
	CallID  string  `json:"call_id,omitempty"`  // the call that a tool answers
	IsError bool    `json:"is_error,omitempty"` // that call failed
	// Opaque is what the service needs back, such as signed thinking. It may be dropped: a service that
	// insists is sent a blank.
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// EndsCache says that the messages before this one will be sent again after it has changed. A request has at most two.
	EndsCache bool `json:"-"`
}

// Image is a PNG or JPEG picture.
type Image struct {
	MIME string `json:"mime_type"`
	Data []byte `json:"data"`
}

// Call is the model's use of a tool. Its ID is unique in the conversation.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // as the model wrote it; may be malformed
}

// Tool is something that the model may call. Its Schema describes an object.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

func (t Tool) described(schemaKey string) object {
	out := object{"name": t.Name, "description": t.Description}
	if t.Schema != nil {
		out[schemaKey] = t.Schema
	}
	return out
}

// Request is a conversation to continue.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// Response is the assistant's next turn. One that is cut off or refused has no calls, because
// half of a batch can look like a whole one.
type Response struct {
	Message Message
	Stop    string
	Usage   Usage
}
