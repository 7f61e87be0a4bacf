// Which families bear on an answer. A graph is a list of each variable's family.

// The families of these variables and of their ancestors, parents first. The rest sum to one.
export function ancestry(graph, variables) {
  const found = [];
  const seen = new Set();
  const waiting = variables.map((variable) => [variable, false]);
  while (waiting.length) {
    const [variable, hasItsParents] = waiting.pop();
    if (hasItsParents) found.push(graph[variable]);
    else if (!seen.has(variable)) {
      seen.add(variable);
      waiting.push([variable, true], ...graph[variable].parents.map((parent) => [parent, false]));
    }
  }
  return found;
}

// Families that share a variable which `joins` are in one group. Each group keeps their order.
export function connectedGroups(families, joins) {
  const leaders = new Map();
  const leaderOf = (variable) => {
    let leader = variable;
    while (leaders.has(leader)) leader = leaders.get(leader);
    if (leader !== variable) leaders.set(variable, leader);
    return leader;
  };
  for (const { members } of families) {
    const [first, ...others] = members.filter(joins).map(leaderOf);
    for (const other of others) if (other !== first) leaders.set(other, first);
  }
  const groups = new Map();
  for (const family of families) {
    const key = leaderOf(family.members.find(joins)) ?? family;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(family);
  }
  return [...groups.values()];
}
