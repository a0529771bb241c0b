package tool

func stateTools() []definition { return nil }
