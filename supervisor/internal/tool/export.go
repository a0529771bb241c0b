package tool

func exportTools() []definition { return nil }
