export { CountmixError } from "./core/errors.ts";
export type { ErrorCode, ErrorDetails } from "./core/errors.ts";
export type { Family } from "./core/family.ts";
export type { Link } from "./core/link.ts";
export type { Data, Table, TableColumn, TableRow } from "./core/frame.ts";
export type {
  Estimate,
  Inference,
  Integration,
  Model,
  Quadrature,
  Scope,
  Smooth,
  VarianceComponent,
  Warning,
} from "./core/model.ts";
export type { RunOptions } from "./core/options.ts";
export { inspectTable, readTable } from "./workers/read.ts";
export type { TableSource } from "./workers/read.ts";
export type { ColumnReport, ColumnType, ReadOptions, ReadProgress, TableReport } from "./data/read-options.ts";
export { configure, shutdown } from "./workers/settings.ts";
export type { Configuration } from "./workers/settings.ts";
export { writeCsv } from "./report/write.ts";
export type { CsvData } from "./report/write.ts";
export { toRows } from "./report/to-rows.ts";
export { modelTable } from "./report/model-table.ts";
export type { ModelTableOptions } from "./report/model-table.ts";
export { summary } from "./report/summary.ts";
export { defineModel } from "./model/define.ts";
export type { ModelDefinition } from "./model/define.ts";
export type { ComponentDefinition } from "./model/assumed-components.ts";
export { saveModel } from "./model/save.ts";
export type { SaveOptions } from "./model/save.ts";
export { loadModel } from "./model/load.ts";
export { poisson } from "./predict/poisson.ts";
export type { Elementwise, Numbers, PoissonDistribution } from "./predict/poisson.ts";
export { fitSync } from "./fit/run.ts";
export type { FitProgress } from "./fit/run.ts";
export type { FitOptions } from "./fit/request.ts";
export { fit } from "./workers/fit.ts";
export { fitMany } from "./workers/fit-many.ts";
export type { FitManyOptions } from "./fit/many/request.ts";
export type { SparseCounts } from "./fit/many/responses.ts";
export type { ResponseFit } from "./fit/many/job.ts";
export type { ManyFits, ResponseEstimate } from "./fit/many/result.ts";
export { rateRatios } from "./inference/ratios.ts";
export type { RateRatio, RatioOptions } from "./inference/ratios.ts";
export { randomEffects } from "./inference/effects.ts";
export type { Structures } from "./design/dependence/option.ts";
export type { Remedy } from "./diagnostics/types.ts";
export type { LoadOptions } from "./model/load.ts";
export type { RandomEffect } from "./inference/effects.ts";
export { groupRates } from "./workers/group-rates.ts";
export type { GroupRateOptions } from "./workers/group-rates.ts";
export type { GroupRate } from "./predict/group-rates.ts";
export { compare, compareModels } from "./inference/compare.ts";
export type { Comparison, RankedModel } from "./inference/compare.ts";
export { crossValidate } from "./workers/cross-validate.ts";
export type { CrossValidationOptions } from "./workers/cross-validate.ts";
export type { CrossValidation, RankedValidation } from "./validate/score.ts";
export { simulate, simulateStream } from "./workers/simulate.ts";
export type { Simulation, SimulationStream } from "./workers/simulate.ts";
export type { SimulateOptions } from "./simulate/counts.ts";
export type { ReplicateOptions, ReplicateProgress } from "./simulate/options.ts";
export type { Refits } from "./simulate/refits.ts";
export { bootstrap, bootstrapTest } from "./workers/bootstrap.ts";
export type { Bootstrap, BootstrapEstimate, BootstrapOptions, BootstrapProgress } from "./simulate/bootstrap.ts";
export type { BootstrapTest } from "./simulate/bootstrap-test.ts";
export { power, powerCurve, sampleSize, simulationStudy } from "./workers/power.ts";
export type { CurveOptions, CurveProgress, PowerCurve, SampleSizeOptions } from "./workers/power.ts";
export type { Power, PowerOptions } from "./simulate/power.ts";
export type { AnalysisOptions } from "./simulate/planned.ts";
export type { SampleSize } from "./simulate/sample-size.ts";
export type { Performance, Study, StudyOptions } from "./simulate/study.ts";
export { studyDesign } from "./simulate/layout.ts";
export type { StudyLayout } from "./simulate/layout.ts";
export { confint } from "./workers/confint.ts";
export type { ConfintOptions, ConfintProgress, Interval, LimitStatus } from "./inference/confint.ts";
export { robust } from "./inference/robust.ts";
export type { ClusterOptions } from "./inference/clusters.ts";
export { vcov } from "./inference/parameters.ts";
export type { Covariance } from "./inference/parameters.ts";
export type { Effects, ScopeOptions, Scopes } from "./predict/scope.ts";
export type { ForecastOptions, Scoped } from "./predict/forecast.ts";
export { countCovariance, predict } from "./predict/predict.ts";
export type { CountCovariance, Prediction, PredictOptions } from "./predict/predict.ts";
export { predictionIntervals, probabilities } from "./predict/probabilities.ts";
export type { CountEvent, PredictionIntervals, Probabilities, ProbabilityOptions } from "./predict/probabilities.ts";
export { logLikelihood } from "./predict/likelihood.ts";
export type { LogLikelihood } from "./predict/likelihood.ts";
export { averageDifferences, averageRatios } from "./inference/average-ratios.ts";
export type { AverageDifference, AverageRatio, AverageRatioOptions } from "./inference/average-ratios.ts";
export { marginalMeans } from "./inference/means.ts";
export type { GridDescription, MarginalMean, MarginalMeans, MeansOptions } from "./inference/means.ts";
export { contrasts } from "./inference/contrasts.ts";
export type { Contrast, ContrastOptions, Contrasts, Difference, Ratio } from "./inference/contrasts.ts";
export { jointTests } from "./inference/joint.ts";
export type { JointTest, JointTestOptions } from "./inference/joint.ts";
export { icc, medianRateRatio, rSquared } from "./inference/variation.ts";
export type { Icc, MedianRatio, RSquared, VariationOptions } from "./inference/variation.ts";
export { residuals } from "./diagnostics/residuals.ts";
export { diagnose } from "./workers/diagnose.ts";
export type { Check, CheckName, DiagnoseOptions, Diagnosis, ResidualOptions } from "./diagnostics/types.ts";
export type { Envelope, Frequencies, Influence, LevelInfluence, ResidualQuantiles } from "./diagnostics/types.ts";
