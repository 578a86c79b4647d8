// Tables to start from. The page opens on the first.

const table = (columns) => {
  const values = Object.values(columns).map((column) => column.split(" "));
  return {
    names: Object.keys(columns),
    rows: values[0].map((_, row) => values.map((column) => column[row])),
  };
};

export const EXAMPLES = [
  {
    title: "Study and scores",
    about: "a line; made-up data",
    table: table({
      hours: "1 1.5 2.5 3 4 4.5 5.5 6 7 8 8.5 9.5",
      score: "45 50 67 62 52 64 65 72 65 81 83 96",
    }),
  },
  {
    title: "A calculator lesson",
    about: "a quadratic",
    table: { ...table({ x: "2 4 6 8 10 12", y: "20 9 6 11 21 30" }), curve: "quadratic" },
  },
  {
    title: "Growing bacteria",
    about: "an exponential; made-up data",
    table: {
      ...table({
        hour: "0 1 2 3 4 5 6 7 8 9 10",
        colonies: "22 21 30 19 81 93 102 148 187 237 332",
      }),
      curve: "exponential",
    },
  },
  {
    title: "Cooling tea",
    about: "an equation; made-up data",
    table: {
      ...table({
        minutes: "0 3 6 9 12 15 20 25 30 40 50 60",
        temp: "91 77 68 54 59 52 40 38 32 25 26 21",
      }),
      curve: "formula",
      formula: "temp = a*exp(-k*minutes) + room",
    },
  },
  {
    title: "A high R² that misleads",
    about: "steel's thermal expansion",
    table: table({
      temperature:
        "80 60 40 20 0 -20 -40 -60 -80 -100 -120 " +
        "-140 -160 -180 -200 -220 -240 -260 -280 -300 -320 -340",
      expansion:
        "6.47 6.36 6.24 6.12 6.00 5.86 5.72 5.58 5.43 5.28 5.09 " +
        "4.91 4.72 4.52 4.30 4.08 3.83 3.58 3.33 3.07 2.76 2.45",
    }),
  },
  {
    title: "Plants in two soils",
    about: "two predictors; made-up data",
    table: {
      ...table({
        water: "10 15 20 25 30 35 40 12 18 22 28 32 38 42",
        height: "15 15 17 16 24 25 25 9 11 11 15 15 17 18",
        soil: "loam loam loam loam loam loam loam sand sand sand sand sand sand sand",
      }),
      predictors: [0, 2],
    },
  },
  {
    title: "Dose and response",
    about: "error bars on a log axis; made-up data",
    table: {
      ...table({
        dose: "0 0.03 0.1 0.3 1 3 10 30 100",
        response: "4 2 9 14 38 63 91 93 101",
        sd: "2 2 3 3 5 5 4 4 3",
      }),
      curve: "4pl",
      sigma: 2,
      logx: true,
    },
  },
  {
    title: "Pass or fail",
    about: "a yes/no outcome; made-up data",
    table: table({
      hours: "0.5 1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 7 8",
      passed: "no no no no yes no no yes no yes yes yes yes yes",
    }),
  },
];
