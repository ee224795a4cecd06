interface GraphNode {
  entity_id: string;
  node_type: string;
  name: string;
  domain?: string;
  degree: number;
}
interface GraphEdge {
  source: string;
  target: string;
  relation: string;
}
interface Overview {
  nodes: GraphNode[];
  edges: GraphEdge[];
  matching: number;
  truncated: boolean;
}
interface Domains {
  domains: { name: string; nodes: number }[];
  links: { from: string; to: string; edges: number }[];
  count: number;
}
interface NodeInFull extends GraphNode {
  properties: Json;
}
interface EdgeAtNode {
  entity_id: string;
  relation: string;
  direction: "outgoing" | "incoming";
  neighbor: GraphNode;
}
interface NodeEdges {
  edges: EdgeAtNode[];
  count: number;
}
