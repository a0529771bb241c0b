package tool

func scriptTools() []definition { return nil }
