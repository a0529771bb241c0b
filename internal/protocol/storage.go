package protocol

// OpStorage reads or changes the localStorage and sessionStorage of the active tab's page.
var OpStorage = Op[StorageArgs, Stored]{"storage"}

// The kinds of storage.
const (
	StorageCookies = "cookies"
	StorageLocal   = "local"
	StorageSession = "session"
)

// StorageArgs are those of tab_storage. Without Kind or Name, a list or a clear takes all.
type StorageArgs struct {
	Action string  `json:"action,omitempty" enum:"list,set,clear"`
	Kind   string  `json:"kind,omitempty" enum:"cookies,local,session"`
	Name   *string `json:"name,omitempty"`
	Value  *string `json:"value,omitempty" max:"1000000"`
}

// Covers reports whether the call is about that kind.
func (a StorageArgs) Covers(kind string) bool { return a.Kind == "" || a.Kind == kind }

// Validate settles the default action and refuses fields that do not go with it.
func (a *StorageArgs) Validate() error {
	if a.Action == "" {
		a.Action = "list"
	}
	switch {
	case a.Action == "set" && (a.Kind == "" || a.Name == nil || a.Value == nil):
		return invalid("set needs kind, name and value.").WithHint("The kinds are cookies, local and session.")
	case a.Action != "set" && a.Value != nil:
		return invalid("%s takes no value.", a.Action).WithHint("Use the action set.")
	}
	return nil
}

// Stored is what the call's kinds and name then hold.
type Stored struct {
	URL     string // of the page
	Items   []StoredItem
	Omitted int // items past the limit
	Cleared int
}

// StoredItem is an entry of localStorage or sessionStorage. Value is cut if it has many Chars.
type StoredItem struct {
	Kind, Name, Value string
	Chars             int
}
