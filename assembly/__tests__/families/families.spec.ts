import { Cells, Need } from "../../families/cells";
import { FamilyKind } from "../../families/family";
import { createFamily } from "../../families/index";
import { expectClose } from "../close";

describe("poisson", () => {
  it("gives the log-probability", () => {
    const family = createFamily(FamilyKind.Poisson);
    const cells = new Cells(2);
    cells.y.fill(3, 2);
    cells.anchor.fill(family.anchor(3, 0), 2);
    cells.eta.fill(Math.LN2, 2);
    cells.mean.fill(2, 2);
    family.evaluate(cells, 2, Need.Third);
    expectClose(cells.value[0] + family.constant(3, 0), Math.log(4.0 / 3) - 2, 1e-14);
    expectClose(family.constant(1e9, 0), -11.280571451761, 1e-13);
  });
});
