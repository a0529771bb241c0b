package protocol

// OpScene keeps the active tab masked for a video, and tells whether that has held. Unlike every other operation, it
// is served while another call runs.
var OpScene = Op[SceneArgs, Scene]{"scene"}

// SceneArgs say what a video must not show. Password fields are always masked.
type SceneArgs struct {
	// Secrets has the text searched. Frames says that there may be some which must not be read.
	Secrets, Frames bool
	// End takes the masks off.
	End bool
}

// IsStrict reports whether only what the worker has vouched for may be kept.
func (a SceneArgs) IsStrict() bool { return a.Secrets || a.Frames }

// Scene is the state of the active tab.
type Scene struct {
	// Target is the browser's id of the tab.
	Target string
	// Take changes whenever the tab may have shown what it must not. If two answers have the same, all that it
	// drew between the two questions is fit to keep.
	Take int
	// Ready says that what is on the screen now is fit, so that recording may begin.
	Ready bool
	// HasOtherTabs says that the tab could close without ending the session.
	HasOtherTabs bool
}
