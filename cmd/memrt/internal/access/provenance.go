package access

type provenance interface{}
