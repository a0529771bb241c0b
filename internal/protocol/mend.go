package protocol

// OpStandIns lists the controls that could stand in for one that a target no longer finds. It sends no input.
var OpStandIns = Op[StandInArgs, []StandIn]{"stand_ins"}

// StandInArgs are an action whose target is missing.
type StandInArgs struct {
	Action, Target string
	// Others are the targets of the scenario's other steps.
	Others []string
}

// What a StandIn is for.
const (
	ForCommand = "command" // a button, or a link that acts as one
	ForChoice  = "choice"  // a box, an option or a tab
	ForPage    = "page"    // a link to a page
	ForEntry   = "entry"   // a field
)

// StandIn is a control that has the role and the place which a missing target gives.
type StandIn struct {
	// Was is the target without its role and place, and Name is what the control is called.
	Was  string `json:"was"`
	Name string `json:"name"`
	// Target finds this control. It is empty if the same words find another too.
	Target string `json:"target"`
	For    string `json:"for"`
	// Markup is the control's id, name, test id and path.
	Markup string `json:"markup"`
	// Record is the words of the row or card that holds it, unless the target has a place.
	Record string `json:"record"`
	// Language is the page's, if it gives one.
	Language string `json:"language"`
	// Preference is greater in an open dialog, and in the form that was last filled.
	Preference int `json:"preference"`
	// IsData says that its name is that of a record, and no label.
	IsData bool `json:"isData"`
	// IsDangerous says that its markup or colour warns of it.
	IsDangerous bool `json:"isDangerous"`
	// IsTaken says that another step names it.
	IsTaken bool `json:"isTaken"`
	// IsCommon says that the old name is still found in another place, and so is this one.
	IsCommon bool `json:"isCommon"`
	// IsElsewhere says that the old name is still found in another place.
	IsElsewhere bool `json:"isElsewhere"`
}
