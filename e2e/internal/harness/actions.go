package harness

// Obj is a JSON object.
type Obj = map[string]any

func Click(target string) Obj       { return Obj{"type": "click", "target": target} }
func ClickRef(ref string) Obj       { return Obj{"type": "click", "ref": ref} }
func Fill(target, value string) Obj { return Obj{"type": "fill", "target": target, "value": value} }

// With returns the action with one more field.
func With(action Obj, key string, value any) Obj {
	action[key] = value
	return action
}

func FillSecret(target, credential string) Obj {
	return Obj{"type": "fill", "target": target, "credential": credential}
}

func Choose(target string, values ...string) Obj {
	return Obj{"type": "select", "target": target, "values": values}
}

func TypeInto(target, value string) Obj { return Obj{"type": "type", "target": target, "value": value} }

func WaitForText(text string) Obj { return Obj{"type": "wait", "text": text} }

func Press(key string) Obj { return Obj{"type": "press", "key": key} }

func PressIn(target, key string) Obj { return With(Press(key), "target", target) }
