import { Vector } from "../../core/vector";
import { Compound } from "../../covariance/compound";
import { Structure } from "../../covariance/structure";
import { asSquare, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { expectClose } from "../close";

function covarianceOf(structure: Structure, theta: Vector): Vector {
  const q = structure.size;
  const root = Vector.create(q * q);
  const covariance = Vector.create(q * q);
  structure.writeRoot(theta, root);
  addProduct(asSquare(covariance, q), asSquare(root, q), transposed(asSquare(root, q)));
  return covariance;
}

describe("compound symmetry", () => {
  it("gives back its SDs and its correlation, at both ends of the range too", () => {
    for (let q = 2; q <= 6; q++) {
      const correlations = [-1.0 / (q - 1), -0.1, 0, 0.6, 1];
      for (let r = 0; r < correlations.length; r++) {
        const wanted = Vector.create(q * q);
        for (let k = 0; k < q * q; k++)
          wanted[k] = (0.3 + f64(k % q)) * (0.3 + f64(k / q)) * (k % q == k / q ? 1 : correlations[r]);
        const structure = new Compound(q);
        const theta = Vector.create(structure.parameters);
        structure.fromCovariance(wanted, theta);
        const found = covarianceOf(structure, theta);
        for (let k = 0; k < q * q; k++) expectClose(1 + found[k] - wanted[k], 1, 1e-12);
      }
    }
  });
});
