package protocol

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// ActionType is one kind of action.
type ActionType struct {
	Name, Summary string
	Traits
	// An action has exactly one field from each group of Needs, and any of Optional.
	Needs    []Fields
	Optional Fields
	// Usage is the shell's positional arguments: TARGET or [TARGET], then a word for each other group of Needs.
	// WORD|- takes the rest of the line or standard input, and WORD... a list. Examples are such arguments.
	Usage    string
	Examples []string
}

// Fields are JSON names of Action's fields.
type Fields []string

// AnElement stands for ref, target and selector among Fields.
const AnElement = "an element (ref, target or selector)"

// Traits are what an action promises. One with none is taken for the worst: it may press a button or edit a field,
// so it is announced, held for approval and never repeated.
type Traits uint

// The traits. Some imply others.
const (
	// AnnouncesItself says that its handler announces each input as it aims it. Otherwise the step is announced before it begins.
	AnnouncesItself Traits = 1 << iota
	// NeverActivates says that it presses no button and follows no link.
	NeverActivates
	// NeverEdits says that it leaves no edit under way in a field.
	NeverEdits
	// Repeatable says that done twice, it leaves what it left once.
	Repeatable
	noInput
	passive
	reads
	waits
	navigates
	history

	// SendsNoInput says that it sends nothing by which a control could change a site.
	SendsNoInput = noInput | NeverActivates | NeverEdits
	// Passive says that it does nothing at all to the page. It is OnlyReads or OnlyWaits.
	Passive   = passive | SendsNoInput
	OnlyReads = reads | Passive
	OnlyWaits = waits | Passive
	// Navigates says that it loads a page, and so needs no working one.
	Navigates      = navigates | SendsNoInput
	ThroughHistory = history | Navigates
)

// Has reports whether t includes all of other.
func (t Traits) Has(other Traits) bool { return t&other == other }

// ActionTypes returns every type, in the order that users see.
func ActionTypes() []ActionType { return slices.Clone(actionTypes) }

// TypeOf returns the type of this name. An unknown one has no fields and no traits.
func TypeOf(name string) ActionType {
	for _, t := range actionTypes {
		if t.Name == name {
			return t
		}
	}
	return ActionType{Name: name}
}

// Takes lists all that an action of this type may have, beside type itself.
func (t ActionType) Takes() Fields {
	return slices.Concat(slices.Concat(t.Needs...), t.Optional, Fields{"timeout_ms", "expect"})
}

// Positional lists the fields that may be given without their names: AnElement, if it takes one, and the first of each other need.
func (t ActionType) Positional() Fields {
	var fields Fields
	if slices.Contains(t.Takes(), AnElement) {
		fields = Fields{AnElement}
	}
	for _, group := range t.Needs {
		if group[0] != AnElement {
			fields = append(fields, group[0])
		}
	}
	return fields
}

// FieldsByAction says in few words which fields go with which type, as in "click,hover: button modifiers; fill: value|credential".
// It leaves out the element, and what every type takes.
func FieldsByAction() string {
	var lists []string
	types := map[string][]string{}
	for _, t := range actionTypes {
		var words []string
		for _, group := range slices.Concat(t.Needs, slices.Collect(slices.Chunk(t.Optional, 1))) {
			if own := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return name == AnElement }); len(own) > 0 {
				words = append(words, strings.Join(own, "|"))
			}
		}
		list := strings.Join(words, " ")
		if list != "" && types[list] == nil {
			lists = append(lists, list)
		}
		types[list] = append(types[list], t.Name)
	}
	for i, list := range lists {
		lists[i] = strings.Join(types[list], ",") + ": " + list
	}
	return strings.Join(lists, "; ")
}

// Is reports whether the action's type has the traits.
func (a *Action) Is(traits Traits) bool { return TypeOf(a.Type).Has(traits) }

// givenFields lists the optional fields that a struct's JSON would have, but for those of its Element.
func givenFields(pointer any) Fields {
	var names Fields
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		name, omit, optional := strings.Cut(field.Tag.Get("json"), ",")
		isEmptyList := omit == "omitempty" && value.Kind() == reflect.Slice && value.Len() == 0
		if optional && !value.IsZero() && !isEmptyList {
			names = append(names, name)
		}
	}
	return names
}

// Validate refuses an action that lacks a field of its type, or has one of another type.
func (a *Action) Validate() error {
	if err := a.Normalise(); err != nil {
		return err
	}
	t, given := TypeOf(a.Type), givenFields(a)
	if a.Named() {
		given = slices.Insert(given, 0, AnElement)
	}
	takes := t.Takes()
	for _, name := range given {
		if !slices.Contains(takes, name) {
			return invalid("%s does not take %s.", a.Type, name).WithHint("It takes %s.", strings.Join(takes, ", "))
		}
	}
	for _, group := range t.Needs {
		if len(slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !slices.Contains(given, name) })) != 1 {
			return invalid("%s needs %s.", a.Type, oneOf(group)).WithHint("Nothing was done.").Because(fault.FieldMissing)
		}
	}
	if err := a.validatePoints(); err != nil {
		return err
	}
	return normaliseRef("target_ref", &a.TargetRef)
}

func oneOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return "exactly one of " + strings.Join(names, ", ")
}
